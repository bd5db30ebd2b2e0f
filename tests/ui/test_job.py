"""A job's page."""

import re

from playwright.sync_api import expect


def test_a_failing_job_shows_its_code_its_runs_and_why_they_fail(demo, visit):
    (job,) = demo.api.get("jobs", name="load_reviews")["items"]
    last_run = demo.api.get(f"jobs/{job['id']}")["last_run"]
    page = visit.open(f"/jobs/{job['id']}")
    expect(page.get_by_role("alert")).to_contain_text('column "stars" does not exist')
    expect(page.get_by_role("link", name="dw.raw.app_reviews")).to_be_visible()
    expect(page.get_by_text(last_run["code"]["version"])).to_be_visible()
    plot = page.get_by_role("application", name=re.compile("^Duration: median .* 2 failed"))
    expect(plot.get_by_text("✕")).to_have_count(2)

    plot.focus()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text(re.compile(r"^Duration: \d"))).to_be_visible()
    runs = page.get_by_role("table", name="Runs")
    runs.get_by_role("button").first.click()
    expect(runs).to_contain_text("shop.public.reviews lost stars and gained rating")
    expect(page).to_have_url(re.compile(f"run={last_run['id']}$"))
    visit.check("job")

    (job,) = demo.api.get("jobs", name="build_orders")["items"]
    visit.open(f"/jobs/{job['id']}")
    expect(page.locator("pre")).to_have_text(demo.api.get(f"jobs/{job['id']}")["sql"])
