"""Rendering frozen results: text, Markdown and HTML from one document; JSON; SARIF."""
