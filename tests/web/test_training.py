import html
import re
import shlex
import signal
import time

import httpx
import psutil

from support.in_process import QUICK, run_fewlabel
from support.page import Server


def test_a_model_leads_to_its_predictions_and_says_when_it_is_out_of_date(app, papers, no_hub):
    project = app.create(papers, classes=["heart", "soil"])
    ann, folder = app.owner(project), project.folder
    for id_ in project.next(40).id:
        project.label(id_, id_.rstrip("0123456789"), "Ann")
    run_fewlabel("run", "--out", folder, "--models", "bow-svm", *QUICK, cwd=folder)
    page = ann.get("/progress").text
    assert "has learned from all decisions" in page
    assert "sandbox" in ann.get("/report").headers["content-security-policy"]
    model = re.search(r"/predictions\?model=([\w-]+)", page)[1]
    assert ann.get("/predictions", model=model).content.startswith(b"PK")
    (folder / "new.csv").write_bytes(papers.read_bytes())
    command = shlex.split(html.unescape(re.search(r'id="command-1">(.*?)<', page)[1]))
    run_fewlabel(*command[1:], cwd=folder)
    assert (folder / "predictions.xlsx").exists()
    project.label(project.next(1).id[0], "soil", "Ann")
    assert "decisions have changed on 1 record." in ann.get("/progress").text
    project.rename_class("soil", "earth")
    assert "Train again." in ann.get("/progress").text


def test_a_run_can_be_cancelled_and_says_why_it_failed(app, papers):
    project = app.create(papers, criteria="heart")
    ann = app.owner(project)
    assert "Cancel" in ann.follow(ann.post("/train")).text
    ann.post("/api/job/cancel", 200, name="train")
    assert app.wait(project, "train").state == "cancelled"
    ann.post("/train")
    assert app.wait(project, "train").state == "failed"
    assert re.search(r"No model was trained\. .*label", ann.get("/progress").text)


def test_a_run_ends_with_its_server(papers, tmp_path):
    with (
        Server(tmp_path / "p", papers, "--criteria", "heart", "--encoder", "none") as server,
        httpx.Client(headers={"Origin": server.address}, trust_env=False, timeout=60) as client,
    ):
        client.get(server.link)
        client.post(f"{server.address}/train")
        while not (runs := psutil.Process(server.process.pid).children()):
            time.sleep(0.02)
        # A run that is held up cannot have ended by itself.
        runs[0].suspend()
        server.stop(signal.SIGTERM)
        assert not runs[0].is_running()
