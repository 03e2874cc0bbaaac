"""What `work` itself costs, in CPU seconds. The agent and the tests are shell scripts that take a few milliseconds."""

import statistics
from pathlib import Path

from bench.inputs import library_repository
from bench.measure import OUTRIDER, Cost, compile_package, options, run, scratch
from tests.work.scene import GOOD, TASK, TEST_COMMAND, Scene

_SIZES = (30, 1_500, 15_000)
_ROUNDS = 4
_REPEATS = 2


def make_scene(folder: Path, files: int) -> Scene:
    """The project is padded with Python's own library."""
    repo = library_repository(folder / "repo", files)
    (folder / "outrider-home").mkdir()
    (folder / "outrider-home" / "policy.yml").write_text(f"maxIterations: {_ROUNDS}\n")
    return Scene(repo, folder, folder)


def time_run(scene: Scene, rounds: int) -> Cost:
    """Every round but the last leaves a change without a test. No patch repeats, so no proof is remembered."""
    change = f'echo "n$(date +%s%N)=1" >> calc.sh\nif [ $OUTRIDER_ROUND = {rounds} ]; then\n{GOOD}fi\n'
    arguments = ["--task", TASK, "--agent", scene.agent(change), "--test-cmd", TEST_COMMAND, "--again"]
    cost = run([OUTRIDER, "work", scene.repo, *arguments])
    assert cost.exit_code == 0, cost.output
    return cost


def main() -> None:
    options(__doc__).parse_args()
    compile_package()
    print("| Files | First run | A run of one round | Each further round |")
    for files in _SIZES:
        with scratch() as folder:
            scene = make_scene(folder, files)
            first = time_run(scene, 1)
            pairs = [(time_run(scene, 1), time_run(scene, _ROUNDS)) for _ in range(_REPEATS)]
        one = statistics.median(short.cpu for short, _ in pairs)
        cpu = statistics.median(long.cpu - short.cpu for short, long in pairs) / (_ROUNDS - 1)
        print(f"| {files:,} | {first.cpu:.1f} | {one:.1f} | {cpu:.2f} |", flush=True)


if __name__ == "__main__":
    main()
