"""CPU time and accuracy of the comparison methods, beside their peers.

    OMP_NUM_THREADS=1 TANGLEBANK_DATA=FOLDER python benchmarks/comparison_methods.py [PART ...]

The parts are clock, surveys, peers and scaling; the default is all. The first three read the
published data. glmnet is timed where Rscript is on the PATH, and must then be installed.
"""

import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Kernel, Matern, WhiteKernel
from sklearn.linear_model import ARDRegression, LassoCV
from sklearn.mixture import GaussianMixture

import tanglebank as tb
from tanglebank.arrays import Floats
from tanglebank.data import Series
from tanglebank.errors import InputError
from tanglebank.methods import JointRegression, TargetMethod, method_class
from tanglebank.models.comparison import matern, mixtures
from tanglebank.models.comparison.linear import with_intercept
from tanglebank.models.comparison.parent_sets import parent_sets
from tanglebank.network import TargetResult
from tanglebank.problems import SeriesProblems
from tanglebank.problems.problem import Problem, Timing, standardised
from tanglebank.workflow.warming import warm_up
from timing import least_seconds, published_data

METHODS = [
    *("lasso", "elastic_net", "tesla", "ard_sbr", "ggm", "bsa", "ssm"),
    *("gp", "aracne", "mbn", "bge", "banjo", "forest"),
]
GLMNET = """
suppressMessages(library(glmnet)); d <- as.matrix(read.table(commandArgs(TRUE)[1]))
factors <- c(0, rep(1, ncol(d) - 2))
run <- function() system.time(cv.glmnet(d[, -1], d[, 1], penalty.factor = factors))
cat(min(replicate(5, sum(run()[1:2]))))
"""


def clock_data(kind: str) -> Iterator[tuple[Series, Path]]:
    for path in sorted(published_data().glob(f"clock/*/{kind}_?.tsv")):
        rates = path.with_name(path.name.replace(kind, "rates_gp"))
        truth = path.with_name("truth.tsv" if kind == "mrna" else "truth_protein.tsv")
        yield tb.read_series(path, inputs=["P"], rates=rates), truth


def clock() -> None:
    print("method\tscenario\tAUROC\tms per target\tslowest\tunconverged")
    for kind in ("mrna", "protein"):
        for name in METHODS:
            areas = []
            results: list[TargetResult] = []
            for series, truth in clock_data(kind):
                network = tb.infer(series, name, threads=1, **_scenario(series, kind))
                areas.append(tb.auc(network.edges, truth).auroc)
                results += network.results.values()
            times = [1000 * result.cpu_seconds for result in results]
            print(
                f"{name}\t{kind}\t{np.mean(areas):.3f}\t{np.mean(times):.1f}\t{max(times):.1f}\t"
                f"{sum(not result.converged for result in results)}"
            )


def _scenario(series: Series, kind: str) -> dict[str, object]:
    """With proteins, the candidates are those of the other genes, and P."""
    if kind == "mrna":
        return {}
    proteins = [name for name in series.variables if "_" in name]
    own = [(name, name.split("_")[0]) for name in proteins]
    return {"regulators": [*proteins, "P"], "forbidden": own}


def surveys() -> None:
    print("method\tsurvey\tundirected AUROC\tseconds")
    for folder in (published_data() / "food_web", published_data() / "synthetic_grid"):
        survey = tb.read_survey(folder / "survey.tsv")
        for name in ("lasso", "banjo"):
            network = tb.infer(survey, name, threads=1, autocorrelation=folder.name == "food_web")
            area = tb.auc(network.edges, folder / "truth.tsv", directed=False).auroc
            spent = sum(result.cpu_seconds for result in network.results.values())
            print(f"{name}\t{folder.name}\t{area:.3f}\t{spent:.2f}")


def ours(name: str, problem: Problem) -> float:
    method = method_class(name)()
    method.check(problem)
    if isinstance(method, JointRegression):
        return least_seconds(lambda: method.fit([problem], np.random.default_rng(1)))
    assert isinstance(method, TargetMethod)
    return least_seconds(lambda: method.fit(problem, np.random.default_rng(1)))


def synthetic(rows: int, count: int) -> Problem:
    """Three parents among candidates that share five factors."""
    rng = np.random.default_rng(1)
    shared = rng.normal(size=(rows, 5)) @ rng.normal(size=(5, count + 1)) / 3
    table = standardised(shared + rng.normal(size=shared.shape))
    response = standardised(table[:, :4] @ [-1, 1, -1, 1] + rng.normal(size=rows))
    steps = np.arange(rows)
    series, light = steps // 20, (steps // 5 % 2).astype(float)
    labels = tuple(map(str, np.unique(series)))
    timing = Timing(series, labels, steps.astype(float), light, next_values=False)
    names = tuple(map(str, range(count)))
    return Problem("y", names, response, table[:, 1:], table[:, :1], timing=timing)


def design(problem: Problem) -> Floats:
    return np.column_stack([problem.forced, problem.candidates])


def glmnet_seconds(problem: Problem) -> float:
    with tempfile.NamedTemporaryFile() as file:
        np.savetxt(file.name, np.column_stack([problem.response, design(problem)]))
        return float(subprocess.check_output(["Rscript", "-e", GLMNET, file.name]))


class FixedCovariance(Kernel):  # type: ignore[misc]
    """The linear term, whose columns are not among the Matérn kernel's inputs."""

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix

    def __call__(self, X: Floats, Y: None = None, eval_gradient: bool = False) -> object:
        return (self.matrix, np.empty((len(X), len(X), 0))) if eval_gradient else self.matrix

    def diag(self, X: Floats) -> Floats:
        return self.matrix.diagonal()

    def is_stationary(self) -> bool:
        return False


def scikit_learn_gp(problem: Problem) -> list[float]:
    (length, amplitude, noise), bounds = np.exp(matern.START), np.exp(matern.BOUNDS)
    linear = with_intercept(problem.forced)
    kernel = Matern(length, bounds[0], nu=1.5) * ConstantKernel(amplitude, bounds[1])
    kernel += WhiteKernel(noise, bounds[2]) + FixedCovariance(linear @ linear.T)
    likelihoods = []
    for parents in parent_sets(len(problem.regulators), 3):
        inputs = problem.candidates[:, parents] if parents else linear[:, :1]
        process = GaussianProcessRegressor(kernel, alpha=0).fit(inputs, problem.response)
        likelihoods.append(process.log_marginal_likelihood_value_)
    return likelihoods


def scikit_learn_mbn(problem: Problem) -> list[float]:
    likelihoods, rng = [], np.random.RandomState(1)
    for parents in parent_sets(len(problem.regulators), 3):
        given = np.column_stack([problem.forced, problem.candidates[:, parents]])
        table = np.column_stack([given, problem.response])
        for size in [*range(1, 11)] * 10:
            mixture = GaussianMixture(size, reg_covar=mixtures.RIDGE, random_state=rng).fit(table)
            parts = zip(mixture.weights_, mixture.means_, mixture.covariances_, strict=True)
            marginal = [
                np.log(weight) + multivariate_normal.logpdf(given, mean[:-1], spread[:-1, :-1])
                for weight, mean, spread in parts
            ]
            likelihoods.append((mixture.score_samples(table) - logsumexp(marginal, axis=0)).sum())
    return likelihoods


def peers() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    series, _ = list(clock_data("mrna"))[-1]
    others = [name for name in series.regulators if name != "LHY"]
    small = SeriesProblems(series, "gp").problem("LHY", others)
    print("method\trows x candidates\tms\tpeer\tpeer's ms\tratio")

    def compare(name: str, problem: Problem, peer: str, theirs: float) -> None:
        own, (rows, count) = ours(name, problem), problem.candidates.shape
        times = f"{1000 * own:.2f}\t{peer}\t{1000 * theirs:.1f}\t{theirs / own:.1f}"
        print(f"{name}\t{rows} x {count}\t{times}")

    for problem in (small, synthetic(200, 100), synthetic(100, 2000), synthetic(5000, 200)):
        if shutil.which("Rscript"):
            compare("lasso", problem, "cv.glmnet", glmnet_seconds(problem))
        estimators = [("lasso", LassoCV(cv=10)), ("ard_sbr", ARDRegression())]
        if len(problem.response) < 1000:
            estimators.append(("forest", RandomForestRegressor(1000, max_features="sqrt")))
        for name, estimator in estimators:
            theirs = least_seconds(partial(estimator.fit, design(problem), problem.response))
            compare(name, problem, type(estimator).__name__, theirs)
    for problem in (small, synthetic(500, 3)):
        compare("gp", problem, "scikit-learn", least_seconds(partial(scikit_learn_gp, problem)))
        compare("mbn", problem, "scikit-learn", least_seconds(partial(scikit_learn_mbn, problem)))


def scaling() -> None:
    problems = [synthetic(*size) for size in ((600, 9), (200, 100), (100, 300))]
    print("seconds per target", *(problem.candidates.shape for problem in problems), sep="\t")
    for name in METHODS:
        cells = []
        for problem in problems:
            try:
                cells.append(f"{ours(name, problem):.3f}")
            except InputError:
                cells.append("refused")
        print(name, *cells, sep="\t")


PARTS = {"clock": clock, "surveys": surveys, "peers": peers, "scaling": scaling}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    warm_up(method_class(name)() for name in METHODS)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
