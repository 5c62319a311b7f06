"""Times the installed package against the command line, on the synthetic example drawn to larger sizes.

    python -P benchmark.py [ROWS ...]

Each figure is seconds of wall time, and then of CPU time with lbc's included. It needs psutil.
Without -P, Python would import the sources beside this file, which have no program inside.
"""

import copy
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import lbc

COMMAND = str(Path(sys.executable).with_name("lbc"))
STREAMED = 2000


def cpu_seconds() -> float:
    return sum(os.times()[:4]) + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def measure(name: str, work: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), cpu_seconds()
    work()
    print(f"{name:44}{time.perf_counter() - wall:8.3f}{cpu_seconds() - cpu:8.2f}", flush=True)


def command(line: str) -> None:
    subprocess.run([COMMAND, *line.split()], check=True, capture_output=True)


def compare(rows: int) -> None:
    random = np.random.default_rng(0)
    X = pd.read_csv("hospital_a.csv").drop(columns="patient_id").sample(rows, replace=True, random_state=0)
    X["cholesterol"] += random.normal(size=rows).round(2)
    X.to_csv("table.csv", index=False)
    y, model = X.pop("heart_disease"), lbc.Classifier(judge="atlas")
    train = "train table.csv --target heart_disease --judge atlas --out data/models/heart"
    measure(f"{rows} rows: lbc train", lambda: command(train))
    measure(f"{rows} rows: fit", lambda: model.fit(X, y))
    measure(f"{rows} rows: lbc predict", lambda: command("predict data/models/heart table.csv"))
    measure(f"{rows} rows: predict_proba", lambda: model.predict_proba(X))
    measure(f"{rows} rows: predict_proba again", lambda: model.predict_proba(X))
    site = X.assign(troponin=random.normal(16 + 3 * (y == "yes"), 3).round(1), age=X["age"] + 1)
    stated = [{"column": "troponin", "per": 1, "odds_ratio": 1.3}]
    timed = lbc.Classifier(judge="atlas", options={"time": "days", "horizon": [365, 1825]})
    centres = lbc.Classifier(judge="atlas", options={"centre": "hospital"})
    measure(f"{rows} rows: fit, timed", lambda: timed.fit(X.assign(days=random.integers(1, 3000, rows)), y))
    hospitals = random.choice(["york", "hull", "bath"], rows)
    measure(f"{rows} rows: fit, centres", lambda: centres.fit(X.assign(hospital=hospitals), y))
    measure(f"{rows} rows: evaluate", lambda: model.evaluate(site, y, by="sex", compare="age"))
    measure(f"{rows} rows: adapt, effects", lambda: copy.copy(model).adapt(site, effects=stated))
    measure(f"{rows} rows: adapt, outcomes", lambda: copy.copy(model).adapt(site, y))
    measure("1 row: predict_proba, 100 times", lambda: [model.predict_proba(X[:1]) for _ in range(100)])


def stream() -> None:
    table = pd.read_csv("table.csv").sample(STREAMED, replace=True, random_state=0)
    table.to_csv("streamed.csv", index=False)
    patients = table.to_dict("records")
    os.environ["LBC_TOKEN"] = os.urandom(16).hex()
    with subprocess.Popen([COMMAND, "serve", "--addr=127.0.0.1:0", "--data=data"], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            link = server.stdout.readline().decode().strip()
            measure(
                f"{STREAMED} rows: lbc predict --server", lambda: command(f"predict heart streamed.csv --server {link}")
            )
            with lbc.Client("heart", link) as client:
                measure(f"{STREAMED} patients: stream", lambda: list(client.stream(patients)))
                measure("200 patients: predict, one by one", lambda: [client.predict(each) for each in patients[:200]])
        finally:
            server.terminate()


if __name__ == "__main__":
    warnings.simplefilter("ignore", lbc.Notice)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_CACHE_HOME"] = folder
        command("example .")
        for size in sys.argv[1:] or ["400", "100000"]:
            compare(int(size))
        stream()
