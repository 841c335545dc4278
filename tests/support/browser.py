"""A page in the machine's own Chromium."""

import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@asynccontextmanager
async def browse(url, **options):
    """Fails on any script error."""
    if not CHROMIUM:
        pytest.skip("no Chromium on PATH, so the page cannot be tested")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        page = await browser.new_page(**options)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        await page.goto(url)
        yield page
        await browser.close()
    assert not errors
