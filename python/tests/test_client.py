import datetime
import itertools
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_allclose

import lbc


@pytest.fixture
def client(desk, server):
    with lbc.Client("heart", server, token="secret", site=desk.folder / "site.json", id="patient_id") as opened:
        yield opened


def test_a_stream_gives_the_command_lines_numbers(desk, client):
    patients = desk.site.to_dict("records")
    # More than lbc reads ahead.
    answers = list(client.stream(patients * 2, ahead=1000))
    assert_allclose([answer["p_yes"] for answer in answers], desk.expected["p_yes"].tolist() * 2, rtol=0, atol=6e-7)
    assert [answer["warnings"] for answer in answers[:200]] == desk.expected["warnings"].tolist()
    assert_allclose(client.predict_frame(desk.site)["p_yes"], desk.expected["p_yes"], rtol=0, atol=6e-7)
    assert client.predict(desk.site.convert_dtypes().iloc[1]) == answers[1]


def test_nobody_gets_anothers_answer(desk, client, monkeypatch):
    patients = desk.site[:40].to_dict("records")

    def check(patient):
        assert client.predict(patient)["id"] == patient["patient_id"]

    for patient, answer in zip(patients[:3], client.stream(itertools.cycle(patients))):
        check(patients[9])
        assert answer["id"] == patient["patient_id"]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(check, patients))

    class Interrupted:
        def readline(self):
            raise KeyboardInterrupt

    monkeypatch.setattr(client._process, "output", Interrupted())
    with pytest.raises(KeyboardInterrupt):
        check(patients[0])
    check(patients[1])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_worker_leaves_its_parents_process_alone(desk, client):
    patient, process = desk.site.iloc[0], client._process
    busy = threading.Thread(target=client._turn.acquire)
    busy.start()
    busy.join()
    if not (worker := os.fork()):
        signal.alarm(60)
        os._exit(client.predict(patient)["id"] != patient["patient_id"] or client._process is process)
    assert os.waitpid(worker, 0)[1] == 0
    client._turn = threading.RLock()
    # Nor does the terminal's Ctrl-C reach it.
    assert os.getpgid(process._child.pid) != os.getpgrp()
    assert client.predict(patient)["id"] == patient["patient_id"] and client._process is process


def test_errors_are_exceptions(desk, client, server):
    good, bad = desk.site.iloc[0], {"patient_id": "1", "height": 170}
    first, refusal, last = client.stream([good, bad, good], return_errors=True)
    assert first == last and isinstance(refusal, lbc.Error) and "no column in common" in str(refusal)
    with pytest.raises(lbc.Error, match="no column in common"):
        list(client.stream([good, bad]))
    with pytest.raises(lbc.Error, match="token"):
        lbc.Client("heart", server, token="wrong")
    with pytest.raises(lbc.Error, match="lungs"):
        lbc.Client("lungs", server, token="secret")


def test_a_stream_answers_whom_it_has_taken(desk, client, monkeypatch):
    patients = desk.site[:40].to_dict("records")

    def failing():
        yield from patients
        raise OSError("the feed broke")

    answered = []
    with pytest.raises(OSError, match="the feed broke"):
        for answer in client.stream(failing()):
            answered.append(answer["id"])
    assert answered == [patient["patient_id"] for patient in patients]
    odd = {**patients[1], "stay": datetime.timedelta(days=2)}
    first, refusal, last = client.stream([patients[0], odd, patients[2]], return_errors=True)
    assert (first["id"], last["id"]) == (answered[0], answered[2]) and "'stay': a duration" in str(refusal)
    monkeypatch.setattr(client, "_send", lambda lines: [[b'{"error": "no server", "retry": true}'] for _ in lines])
    with pytest.raises(lbc.Error, match="no server"):
        next(client.stream(patients, return_errors=True))


def test_a_client_needs_no_pandas_and_ends_cleanly(desk):
    program = "import lbc, sys; lbc.Client(sys.argv[1]).columns; assert 'pandas' not in sys.modules"
    done = subprocess.run(
        [sys.executable, "-X", "dev", "-W", "ignore::UserWarning", "-c", program, desk.model],
        capture_output=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, b"")
