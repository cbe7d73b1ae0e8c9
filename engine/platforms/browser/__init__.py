"""The driver that follows a recipe in Chromium. `recipe`, `loading` and `site` do not import Playwright."""
