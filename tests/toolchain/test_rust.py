from outrider.engine.toolchain.rust import split_rust_tests

CODE = b"pub fn rate() -> u8 { 0 }\n"


def test_a_test_module_is_split_from_the_code():
    tests = b"/// The tests.\n#[cfg(test)]\nmod tests { #[test] fn zero() {} }"
    assert split_rust_tests(CODE + tests) == (CODE, tests)


def test_what_the_code_needs_in_place_stays():
    source = b"#[cfg(test)]\n#[macro_use]\nmod macros {}\n#[cfg(test)]\nmod tests;\n#[cfg(not(test))]\nmod a {}\n"
    assert split_rust_tests(source) == (source, b"")
