"""Read workbooks as tables of text, with each cell as its user sees it.

python-calamine reads the values. A cell that stores 10 may show "10 years", so `xlsx.py`, `xls.py`
and `ods.py` read the number formats too, `number_formats.py` applies them, and `sheets.py` joins
the two.
"""
