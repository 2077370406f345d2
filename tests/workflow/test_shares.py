"""The report of a run on a project has its shares, and scores by level."""

import re

import pytest

from fewlabel import Project
from fewlabel.project.deciding import Entry
from support import synthetic
from support.commands import rows
from support.in_process import QUICK, run_fewlabel


def test_a_run_reports_the_projects_own_shares_and_returns_its_model(tmp_path):
    texts = synthetic.documents(150)
    truth, path = (
        {row["id"]: row["label"] for row in texts},
        synthetic.save(texts, tmp_path / "a.csv"),
    )
    task = {"classes": {"chest": ["heart", "lung"], "skin": ""}, "encoder": False, "label": False}
    with Project.create(tmp_path / "out", path, **task) as project:
        project.start_audit(60)
        project.decide([Entry(id_, "label", [truth[id_]]) for id_ in project.next(60).id], "ann")
        run_fewlabel("run", "--out", "out", "--models", "bow-svm", *QUICK, cwd=tmp_path, status=0)
        chest, coded = project.shares().iloc[0], project.coded()
        assert set(coded.coded_by) == {"ann", "fewlabel's bow-svm model"}
        project.undo()
        assert set(project.coded().coded_by) <= {None, "fewlabel's live model"}
    page = (tmp_path / "out/results/report.html").read_text()
    shares = page.split("How common each class is")[1]
    assert f'<td>chest</td><td class="n">{100 * chest.value:.1f}<' in shares
    assert "shares as bars" in shares
    levels = page.split("Each level of classes")[1].split("</table>")[0]
    assert re.findall(r'<tr><td>(\d)</td><td class="n">(\d)', levels) == [("1", "2"), ("2", "4")]
    of_rest = rows(tmp_path / "out/results/tables/prevalence.parquet")[0]
    counted = sum("chest" in labels[0] for labels in coded.labels[coded.source == "person"])
    assert counted + 0.9 * of_rest["value"] == pytest.approx(150 * chest.value)
