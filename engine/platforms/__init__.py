"""Reaches the user's accounts: browser driver, API clients and safety guard."""
