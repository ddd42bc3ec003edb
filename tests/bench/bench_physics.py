"""A step of 1,000 awake boxes against bare ODE, and of bodies that do not move."""
import json
import statistics

from harness import PROGRAMS


def run(bench):
    runs = [json.loads(bench.output(PROGRAMS / "physics")) for _ in range(3)]
    step = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
    bench.ratio("physics step, 1,000 awake boxes on a floor", step["flat"], "bare ODE", step["flat_bare"], 1.3)
    bench.ratio("physics step, 1,000 awake boxes in piles of 4", step["piled"], "bare ODE", step["piled_bare"], 1.3)
    bench.ratio("physics step, 10,000 sleeping and 10,000 static boxes", step["idle"], "1,000 awake", step["flat"], 0.01)
