"""A whole review at the app's pages. The test keeps its own count of every box of the diagram."""

import re
from pathlib import Path

from playwright.sync_api import expect

from support.page import Live, shown
from support.pdfs import make_pdf
from support.reviews import diagram_numbers, paper, save_pdf, save_ris

PUBMED, EMBASE, REGISTER = [0, 1, 3], [1, 3, 6, 9], [3, 9, 12]
UPDATE = [0, 1, 3, 13, 15]
PREPRINT = paper(0, ID="preprint0", DO="10.1101/0", JO="medRxiv", VL="", AB="An early version.")
NOT_RETRIEVED, EXCLUDED, ONE_STUDY = {6}, {12}, {0, 3}
REASON = "Wrong outcome"


def relevant(papers):
    return {n for n in papers if n % 3 == 0}


def choose_files(page, place, files):
    page.wait_for_load_state()  # a test can be quicker than the script that sends the files
    page.locator(f"{place} input").set_input_files(files)


def open_tab(page, name):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name).click()


def decide_all(page, papers, decide):
    """Have `decide` answer each record that the screen offers, which must be these papers."""
    seen = []
    for _ in papers:
        id_ = shown(page)
        seen.append(n := int(re.search(r"\d+$", id_)[0]))
        decide(n)
        expect(page.locator(f"#record[data-id='{id_}']")).to_have_count(0)
    expect(page.get_by_text("No record is left for you")).to_be_visible()
    expect(page.locator("#saved")).not_to_contain_text("Saving")
    assert sorted(seen) == sorted(papers)


def screen(page, papers, included):
    open_tab(page, "Screen")
    decide_all(page, papers, lambda n: page.keyboard.press("i" if n in included else "e"))


def assess(page, papers):
    def decide(n):
        if n in NOT_RETRIEVED:
            expect(page.get_by_text("This report has no PDF")).to_be_visible()
            page.keyboard.press("o")
        elif n in EXCLUDED:
            page.get_by_label("Search the PDF").fill("ENROLLED")
            page.keyboard.press("Enter")
            expect(page.locator("#viewer-hits")).to_contain_text(f"enrolled {100 + n} adults")
            page.wait_for_function("() => document.querySelector('#viewer img').naturalWidth")
            expect(page.locator("#guide")).to_contain_text("heart failure")
            page.get_by_role("button", name=REASON).click()
        else:
            page.keyboard.press("i")

    open_tab(page, "Screen")
    page.get_by_role("navigation", name="Questions").get_by_text("full text").click()
    decide_all(page, papers, decide)


def downloaded_diagram(page):
    open_tab(page, "Full text")
    page.get_by_role("link", name="For the journal").click()
    expect(page.locator("#diagram img")).to_be_visible()
    expect(page.locator("#to-do")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("link", name="SVG").click()
    return diagram_numbers(Path(download.value.path()).read_text("utf-8"))


def describe(page, file, database, kind="Database"):
    page.get_by_label(f"Database of {file}", exact=True).fill(database)
    page.get_by_label(f"Kind of {file}", exact=True).select_option(label=kind)
    page.get_by_label(f"Date of {file}", exact=True).fill("2024-05-03")


def save(page):
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()


def expected_flow(identified, screened):
    sought = relevant(screened)
    excluded = sought & EXCLUDED
    return {
        "identified": identified,
        "removed": {
            "Duplicate records removed": identified["Databases"]
            + identified["Registers"]
            - len(screened),
            "Records marked as ineligible by automation tools": 0,
            "Records removed for other reasons": 0,
        },
        "screened": {"Records screened": len(screened)},
        "excluded": {"Records excluded": len(screened - sought)},
        "sought": {"Reports sought for retrieval": len(sought)},
        "not_retrieved": {"Reports not retrieved": len(sought & NOT_RETRIEVED)},
        "assessed": {"Reports assessed for eligibility": len(sought - NOT_RETRIEVED)},
        "reports_excluded": {"Reports excluded": len(excluded)}
        | ({REASON: len(excluded)} if excluded else {}),
    }


def test_from_three_exports_through_two_reviewers_pdfs_and_an_update(app, visit, tmp_path):
    exports = [
        save_ris(tmp_path / "pubmed.ris", PUBMED),
        save_ris(tmp_path / "embase.ris", [*EMBASE, PREPRINT]),
        save_ris(tmp_path / "trials.ris", REGISTER),
    ]
    task = {"screening": {"criteria": "heart failure", "reasons": ["Wrong population", REASON]}}
    project = app.create(exports[0], questions=task)
    first = {*PUBMED, *EMBASE, *REGISTER}
    with Live(app) as live:
        ann = visit(live, live.link_of(app.owner(project)))
        ben = visit(live, live.link_of(app.invite(project, "Ben")))

        open_tab(ann, "Searches")
        choose_files(ann, "#add-search", exports[1:])
        describe(ann, "trials.ris", "ICTRP", "Register")
        describe(ann, "pubmed.ris", "PubMed")
        describe(ann, "embase.ris", "Embase")
        save(ann)
        ann.get_by_role("link", name="Check 1 pair").click()
        expect(ann.locator("mark", has_text="medRxiv")).to_be_visible()
        ann.get_by_role("button", name="The same: merge").click()
        expect(ann.get_by_text("No doubtful pairs")).to_be_visible()

        screen(ann, first, relevant(first))
        screen(ben, first, relevant(first) | {1})
        open_tab(ann, "Conflicts")
        ann.get_by_role("button", name="Resolve as exclude").click()
        expect(ann.get_by_role("link", name="Conflicts (1)")).to_have_count(0)

        open_tab(ann, "Full text")
        ann.get_by_role("button", name="Start the full-text stage").click()
        expect(ann.get_by_role("link", name="Assess reports")).to_be_visible()
        pdfs = [
            save_pdf(tmp_path / "by doi.pdf", 3, title=False),
            save_pdf(tmp_path / "by title.pdf", 12, doi=False),
            make_pdf(tmp_path / "scan.pdf", []),
        ]
        choose_files(ann, "#add-pdfs", pdfs)
        ann.get_by_label("Report of scan.pdf").select_option("p9")
        ann.get_by_role("button", name="Match", exact=True).click()
        for n, pdf in zip((3, 12, 9), pdfs, strict=True):
            expect(ann.get_by_role("row").filter(has_text=paper(n)["TI"])).to_contain_text(pdf.name)
        for n in ONE_STUDY:
            ann.get_by_label(paper(n)["TI"]).check()
        ann.get_by_role("button", name="Count the ticked reports as one study").click()
        expect(ann.get_by_text("now count as one study")).to_be_visible()
        for page in (ann, ben):
            assess(page, relevant(first))

        reports = len(relevant(first) - NOT_RETRIEVED - EXCLUDED)
        studies = reports - len(ONE_STUDY) + 1
        databases = {"PubMed": len(PUBMED), "Embase": len(EMBASE) + 1}
        identified = {"Databases": sum(databases.values()), **databases}
        identified |= dict.fromkeys(["Registers", "ICTRP"], len(REGISTER))
        assert downloaded_diagram(ann) == expected_flow(identified, first) | {
            "included": {
                "Studies included in review": studies,
                "Reports of included studies": reports,
            }
        }
        expect(ann.locator("#paragraph")).to_contain_text(
            f"There were 2 reviewers, and both decided {len(first)} of the {len(first)} screened"
        )

        # Most of this file is the first one's, and so is its name.
        open_tab(ann, "Searches")
        later = save_ris(tmp_path / "later/pubmed.ris", UPDATE)
        choose_files(ann, "#add-update", later)
        describe(ann, "pubmed.ris (2)", "PubMed")
        save(ann)
        new = set(UPDATE) - first
        for page in (ann, ben):
            screen(page, new, relevant(new))
        for page in (ann, ben):
            assess(page, relevant(new))

        added = len(relevant(new))
        identified = {"Databases": len(UPDATE), "PubMed": len(UPDATE), "Registers": 0}
        assert downloaded_diagram(ann) == expected_flow(identified, new) | {
            "previous": {
                "Studies included in previous version of review": studies,
                "Reports of studies included in previous version of review": reports,
            },
            "included": {
                "New studies included in review": added,
                "Reports of new included studies": added,
            },
            "total": {
                "Total studies included in review": studies + added,
                "Reports of total included studies": reports + added,
            },
        }
