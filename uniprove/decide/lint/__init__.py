"""Deciding the sites of `lint`."""
