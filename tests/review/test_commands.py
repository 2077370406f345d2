"""`fewlabel export` and `fewlabel status` on a review."""

import pytest

from support.in_process import run_fewlabel


def test_the_journal_s_files_and_the_flow_come_from_the_command_line(assessed, tmp_path):
    for name, *flags in (
        ("flow.svg", "--prisma"),
        ("kept.ris", "--only", "included"),
        ("excluded.csv", "--table", "--only", "reports_excluded"),
    ):
        run_fewlabel("export", assessed.folder, "--out", name, *flags, cwd=tmp_path)
    assert "Studies included in review (n = 2)" in (tmp_path / "flow.svg").read_text()
    assert (tmp_path / "kept.ris").read_text().count("TY  - ") == 3
    assert "Wrong outcome" in (tmp_path / "excluded.csv").read_text()
    printed = run_fewlabel("status", assessed.folder, cwd=tmp_path)
    assert (printed.count("2  studies included"), printed.count("methods section")) == (1, 1)
    assert "Every report that was sought is decided." in printed


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--prisma", "--table"], "write different files"),
        (["--prisma", "--only", "included"], "--only does not go with --prisma"),
        (["--by", "ward"], "--by needs --shares"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(tmp_path, flags, message):
    command = ["export", tmp_path, "--out", "a.csv", *flags]
    assert message in run_fewlabel(*command, cwd=tmp_path, status=2)
