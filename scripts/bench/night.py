"""Time two whole nights on your own clones, from git to PostgreSQL, beside a hand-made night.

The first night sees each clone a few landings before its head, and the second sees the head. The hand-made
night is git log in parallel, the SciPy baseline and COPY. It follows no renames and loads only the pairs.

This needs scipy, pyarrow and psql. It only reads the clones, and works in schemas that it creates and drops.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

HERE = Path(__file__).resolve().parent
STEPS = ("dump", "run", "load")


def output(*command: str | Path) -> str:
    """Run a command, and stop if it fails. The command is not shown, as it may hold a password."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed")
    return done.stdout.strip()


@dataclass
class Site:
    """The clones, an empty folder and an empty schema for one contestant's nights."""

    clones: list[Path]
    folder: Path
    database: str

    def sql(self, statement: str) -> str:
        return output("psql", "-XAtq", "-d", self.database, "-c", statement)

    def megabytes(self) -> float:
        tables = "pg_class WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace"
        return float(self.sql(f"SELECT sum(pg_total_relation_size(oid)) / 1e6 FROM {tables}"))


@contextmanager
def new_site(clones: list[Path], database: str) -> Iterator[Site]:
    schema = f"tandem_bench_{uuid.uuid4().hex}"
    os.environ["PGOPTIONS"] = f"-csearch_path={schema} -cclient_min_messages=warning"
    with tempfile.TemporaryDirectory() as folder:
        site = Site(clones, Path(folder), database)
        site.sql(f"CREATE SCHEMA {schema}")
        try:
            # A search path in the target would win, and the load would then replace real data.
            if site.sql("SELECT current_schema()") != schema:
                sys.exit("give a database whose URL sets no options")
            yield site
        finally:
            site.sql(f"DROP SCHEMA {schema} CASCADE")


class Tandem:
    def __init__(self, binary: str) -> None:
        self.binary = binary

    def dump(self, site: Site) -> None:
        output(self.binary, "dump", "--quiet", "--out", site.folder / "dumps", *site.clones)

    def run(self, site: Site) -> None:
        output(self.binary, "run", "--quiet", "--out", site.folder / "out", site.folder / "dumps")

    def load(self, site: Site) -> None:
        output(self.binary, "load", "--quiet", site.folder / "out", site.database)


class HandMade:
    def dump(self, site: Site) -> None:
        def log(clone: Path) -> None:
            with open(site.folder / f"{clone.stem}.log", "wb") as file:
                subprocess.run(["git", "-C", clone, "log", "--name-only", "--no-renames"], stdout=file, check=True)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(log, site.clones))

    def run(self, site: Site) -> None:
        output(sys.executable, HERE / "scipy_pairs.py", site.folder / "out", "100", *site.folder.glob("*.log"))

    def load(self, site: Site) -> None:
        statements = [
            "DROP TABLE IF EXISTS pairs",
            "CREATE TABLE pairs (repo text, file_1 text, file_2 text, same_commits int, commits_1 int, commits_2 int)",
            "COPY pairs FROM STDIN (FORMAT csv)",
            "CREATE INDEX ON pairs (repo)",
        ]
        command = ["psql", "-Xq", "--single-transaction", "--set=ON_ERROR_STOP=1", "-d", site.database]
        with subprocess.Popen(command + [f"--command={sql}" for sql in statements], stdin=subprocess.PIPE) as psql:
            for path in site.folder.glob("out/*.parquet"):
                table = pyarrow.parquet.read_table(path)
                table = table.add_column(0, "repo", pa.repeat(path.stem, len(table)))
                pyarrow.csv.write_csv(table, psql.stdin, pyarrow.csv.WriteOptions(include_header=False))
        if psql.returncode:
            sys.exit("psql failed")


Contestant = Tandem | HandMade


def borrow(clones: list[Path], folder: Path) -> list[Path]:
    """Make bare clones that share the objects of the given ones, and whose heads can be moved."""
    copies = [folder / f"{number}-{clone.resolve().stem}.git" for number, clone in enumerate(clones)]
    for clone, copy in zip(clones, copies, strict=True):
        output("git", "clone", "--quiet", "--bare", "--shared", clone, copy)
        output("git", "-C", copy, "update-ref", "refs/bench/head", "HEAD")
    return copies


def move_heads(clones: list[Path], landings_back: int) -> None:
    for clone in clones:
        output("git", "-C", clone, "update-ref", "HEAD", f"refs/bench/head~{landings_back}")


def time_night(contestant: Contestant, site: Site) -> list[float]:
    """Return the seconds of each step, and then the megabytes in the database."""
    figures = []
    for step in STEPS:
        action: Callable[[Site], None] = getattr(contestant, step)
        start = time.perf_counter()
        action(site)
        figures.append(time.perf_counter() - start)
    return [*figures, site.megabytes()]


def report(nights: dict[tuple[str, str], list[list[float]]]) -> None:
    """Print the medians of each night's and contestant's rounds."""
    print(f"{'':24}" + "".join(f"{name:>9}" for name in (*STEPS, "night", "MB")))
    for (night, name), rounds in sorted(nights.items()):
        *steps, megabytes = (statistics.median(figures) for figures in zip(*rounds, strict=True))
        seconds = "".join(f"{figure:9.2f}" for figure in (*steps, sum(steps)))
        print(f"{night + ' night':14}{name:10}{seconds}{megabytes:9.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--landings", type=int, default=5, help="how many are new in each clone on the second night")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("tandem", help="the binary")
    parser.add_argument("database", help="a postgresql:// URL")
    parser.add_argument("clones", nargs="+", type=Path)
    args = parser.parse_args()

    contestants: dict[str, Contestant] = {"tandem": Tandem(args.tandem), "hand-made": HandMade()}
    nights: dict[tuple[str, str], list[list[float]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        clones = borrow(args.clones, Path(folder))
        for _ in range(args.rounds):
            for name, contestant in contestants.items():
                with new_site(clones, args.database) as site:
                    for night, landings_back in (("first", args.landings), ("second", 0)):
                        move_heads(clones, landings_back)
                        nights.setdefault((night, name), []).append(time_night(contestant, site))
    report(nights)


if __name__ == "__main__":
    main()
