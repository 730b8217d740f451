import pytest

pytestmark = [pytest.mark.browser, pytest.mark.installed_only]


def test_a_browser_with_no_popovers_is_told_what_it_needs(serve, visit):
    page = visit(serve()).page
    notice = page.get_by_text("It needs Safari 17")
    assert notice.count() == 1 and not notice.is_visible()

    def unheard_of(route):
        route.fulfill(
            content_type="text/css", body=route.fetch().text().replace(":popover-open", ":unheard-of")
        )

    page.route("**/*.css", unheard_of)
    page.reload()
    assert notice.is_visible()
