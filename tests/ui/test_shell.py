from playwright.sync_api import expect


def test_an_unknown_address_says_so_and_the_theme_is_remembered(visit):
    page = visit.open("/nowhere")
    expect(page.get_by_role("heading", name="No such page")).to_be_visible()
    visit.check("no-such-page")
    page.get_by_role("button", name="Use the dark theme").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
