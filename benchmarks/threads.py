"""How much sooner the default samplers finish on two cores. Nothing else should be running.

    TANGLEBANK_DATA=FOLDER python benchmarks/threads.py

These are times by the clock: of `tb.infer`, and of the whole command with its report.
"""

import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import tanglebank as tb
from timing import published_data, run_command


def waited(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def command(path, settings, cores):
    with TemporaryDirectory() as folder:
        run_command(path, {"outdir": "out", "checks": "false"} | settings, cores, folder)
        return Path(folder, "out/edges.tsv").read_bytes()


def compare(label, run):
    (first, one), (second, two) = (waited(partial(run, cores)) for cores in (1, 2))
    same = "the same" if first == second else "DIFFERENT"
    print(f"{label}: {one:.1f} s and {two:.1f} s, {one / two:.2f} times, {same}", flush=True)


def in_python(data, threads):
    return tb.infer(data, threads=threads).edges.to_csv()


if __name__ == "__main__":
    folder = published_data()
    clock, web = folder / "clock/wildtype/mrna_1.tsv", folder / "food_web/survey.tsv"
    for name, data in [("clock", tb.read_series(clock, inputs="P")), ("web", tb.read_survey(web))]:
        tb.infer(data, max_iterations=100)
        compare(f"{name}, in Python", partial(in_python, data))
    compare("clock, by the command", partial(command, clock, {"inputs": "P"}))
    compare("web, by the command", partial(command, web, {}))
    dream = folder / "dream4/size100_1/series.tsv"
    compare("DREAM4 size 100, by the command", partial(command, dream, {}))
    columns = (cover := folder / "hebrides/cover.tsv").read_text().split("\n")[0].split("\t")
    compare(
        "Hebrides, by the command",
        partial(command, cover, {"environment": ",".join(columns[2:14])}),
    )
