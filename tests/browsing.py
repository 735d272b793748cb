from axe_playwright_python.sync_playwright import Axe
from django.test import Client

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


class Visit:
    def __init__(self, chromium, base_url, user, **options):
        context = chromium.new_context(base_url=base_url, **options)
        if user:
            client = Client()
            client.force_login(user)
            context.add_cookies(
                [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": base_url}]
            )
        self.errors = []
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self.note_policy_violation)

    def note_policy_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


def accessibility_violations(page):
    results = Axe().run(
        page, options={"runOnly": WCAG_22_AA, "resultTypes": ["violations"], "preload": False}
    )
    return [(found["id"], found["nodes"][0]["html"]) for found in results.response["violations"]]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
