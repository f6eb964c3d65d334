"""Workbooks as tables of text, with each cell as its user sees it."""
