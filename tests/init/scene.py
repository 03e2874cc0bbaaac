"""A project whose one test is a shell script, so that a proof takes next to no time."""

PROJECT = {
    "price.sh": "price() { echo 3; }\n",
    "name.sh": "name() { echo shop; }\n",
    "tests/test_price.sh": '. ./price.sh\n[ "$(price)" = 3 ] || { echo "the price is $(price)"; exit 1; }\n',
}
TEST_COMMAND = "sh tests/test_price.sh"
BREAK = {"price.sh": "price() { echo 4; }\n"}
HARMLESS = {"name.sh": "name() { echo store; }\n"}
CONFLICT = {"greet.py": "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> other\n"}
