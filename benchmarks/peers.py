"""python peers.py PEER FILE COLUMNS JOB: times a Python peer as peers.R does R's. JOB is JSON.

Each is given its data in the form that it likes best, standardised beforehand, and may use both cores. Its first run,
which may compile, is on a few rows and is not timed.
"""

import json
import statistics
import sys
import time
import warnings

import numpy as np


def scikit_learn(z, y, job):
    from sklearn.linear_model import LassoCV, lasso_path

    if job["cv"]:
        LassoCV(alphas=job["lambdas"], cv=10, n_jobs=1).fit(z, y)
        return {}
    return {
        "slopes": lasso_path(z, y - y.mean(), alphas=job["lambdas"])[1].T,
        "levels": [y.mean()] * len(job["lambdas"]),
    }


def adelie(z, y, job):
    import adelie

    family = adelie.glm.binomial(y) if job["binary"] else adelie.glm.gaussian(y)
    fit = adelie.grpnet(
        z, family, lmda_path=np.array(job["lambdas"]), early_exit=False, n_threads=2, progress_bar=False
    )
    return {"slopes": fit.betas.toarray(), "levels": fit.intercepts}


def skglm(z, y, job):
    from skglm import Lasso

    slopes = Lasso(fit_intercept=False).path(z, y - y.mean(), job["lambdas"])[1].T
    return {"slopes": slopes, "levels": [y.mean()] * len(slopes)}


def abess(z, y, job):
    from abess import LinearRegression

    fits = [LinearRegression(support_size=[size]).fit(z, y) for size in range(1, z.shape[1] + 1)]
    return {"rss": [((y - fit.predict(z)) ** 2).sum() for fit in fits]}


def mgcv_rust(x, y, job):
    from mgcv_rust import Gam

    fit = Gam(k_default=job["k"], family="binomial" if job["binary"] else "gaussian").fit(x, y)
    at = np.linspace(0.01, 0.99, 99)
    return {"link": fit.predict(np.column_stack([at] * x.shape[1]), scale="link")}


def gamfit(x, y, job):
    import gamfit

    names = [f"x{j}" for j in range(x.shape[1])]
    formula = "y ~ " + " + ".join(f"s({name}, k={job['k']})" for name in names)
    family = "binomial" if job["binary"] else "gaussian"
    fit = gamfit.fit(dict(zip(names, x.T, strict=True)) | {"y": y}, formula, family=family)
    mean = np.asarray(fit.predict(dict.fromkeys(names, np.linspace(0.01, 0.99, 99))))
    return {"link": np.log(mean / (1 - mean)) if job["binary"] else mean}


def main(peer, file, columns, job):
    warnings.simplefilter("ignore")
    table, job, run = np.fromfile(file).reshape(int(columns), -1).T, json.loads(job), globals()[peer.replace("-", "_")]
    x, y, seconds = table[:, :-1], np.array(table[:, -1]), []
    centre, scale = (0, 1) if peer in ("mgcv-rust", "gamfit") else (x.mean(axis=0), x.std(axis=0))
    z = np.asfortranarray((x - centre) / scale)
    run(np.asfortranarray(z[:150, :30]), y[:150], job)
    while len(seconds) < job["repeats"] and sum(seconds) < 10:
        began = time.perf_counter()
        answer = run(z, y, job)
        seconds.append(time.perf_counter() - began)
    if "slopes" in answer:
        answer["slopes"] = answer["slopes"] / scale
        answer["intercepts"], answer["lambdas"] = answer.pop("levels") - answer["slopes"] @ centre, job["lambdas"]
    print(json.dumps(answer | {"seconds": statistics.median(seconds)}, default=lambda array: array.tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
