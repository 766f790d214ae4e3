"""Time how Tandem scales with history, workers and repositories, on made-up dumps.

Run it from the checkout. It needs zstd, and 7 GB of scratch space. It gives the least of many runs as well as
their median, since a virtual machine adds up to half again, at random, when a process touches fresh memory.
"""

import argparse
import pathlib
import random
import statistics
import subprocess
import tempfile

from race import timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("tandem", help="the binary")
    parser.add_argument("dumps", nargs="*", help="plain dumps of your own, to time on one worker and two")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        scratch = pathlib.Path(folder)
        subprocess.run(["go", "build", "-o", scratch, "./scripts/generate"], check=True)

        def generate(name: str, commits: int, files: int, seed: int = 1, name_only: bool = False) -> str:
            (scratch / name).parent.mkdir(exist_ok=True)
            with (scratch / name).open("wb") as dump:
                flags = [f"--commits={commits}", f"--files={files}", f"--seed={seed}", f"--name-only={name_only}"]
                subprocess.run([scratch / "generate", *flags], stdout=dump, check=True)
            return str(scratch / name)

        def compare(title: str, *runs: list[str]) -> None:
            out = scratch / "out"
            subprocess.run(["sync"], check=True)
            command = [args.tandem, "run", "--quiet", f"--out={out}"]
            samples: list[list[tuple[float, float]]] = [[] for _ in runs]
            # Shuffled, as a steady rhythm can fall in step with the system's reclaiming of memory.
            for i in random.sample(range(len(runs)), len(runs) * args.rounds, counts=[args.rounds] * len(runs)):
                samples[i].append(timed(command + runs[i], out))
            print(title)
            for name, pick in ("least", min), ("median", statistics.median):
                picked = [[pick(figure) for figure in zip(*sample, strict=True)] for sample in samples]
                figures = [f"{seconds:.3f} s, {mib:.0f} MiB" for seconds, mib in picked]
                ratios = [f"{picked[0][i] / picked[1][i]:.2f}x" for i in (0, 1) if len(runs) > 1]
                print(f"  {name}: {' against '.join(figures)}", *ratios, sep="; ", flush=True)

        large = generate("large.log", 1_400_000, 100_000)
        compare("Ten times the history", [large], [generate("tenth.log", 140_000, 10_000)])
        for plain in large, generate("name-only.log", 1_400_000, 100_000, name_only=True), *args.dumps:
            packed = str(scratch / f"{pathlib.Path(plain).name}.zst")
            subprocess.run(["zstd", "-qf", plain, "-o", packed], check=True)
            for dump in plain, packed:
                compare(f"One worker and two, {pathlib.Path(dump).name}", ["--workers=1", dump], ["--workers=2", dump])
        compare("A dump of 3 GB", [generate("huge.log", 3_900_000, 100_000)])
        for seed in range(2000):
            generate(f"small/{seed}.log", 300, 150, seed)
        compare("2,000 repositories of 300 commits", [str(scratch / "small")])


if __name__ == "__main__":
    main()
