"""Classify a ticket's resolution, status or type by keywords: had a part failed, and is it done?

The patterns are matched against text in lower case. A verdict is a phrase such as "no fault found"
or "duplicate", which says that the ticket was no failure.
"""

import re
from functools import lru_cache

from ...networks.text import folded

# These words say that no fault was found, wherever in a remark they stand.
_NO_FAULT = re.compile(
    r"\b(no (faults?|trouble|defects?|failures?) (was |were )?(found|detected|identified)"
    r"|(fault|trouble) not found|nff|ntf|cnd|right when tested"
    r"|(can ?not|can't|could ?not|couldn't|unable to) (be )?(reproduce|duplicate|replicate)d?"
    r"|not reproducible|false (alarm|alert|positive)"
    r"|kein fehler (gefunden|feststellbar|festgestellt)|ohne befund|fehlalarm|nicht reproduzierbar"
    r"|aucun défaut (trouvé|constaté)|fausse alarme|non reproductible"
    r"|falsa alarma|no reproducible|nessun guasto riscontrato|geen (fout|storing) gevonden)\b"
)
# These must begin the remark, since "Cable moved, tested OK" tells of a real fault.
_NO_FAILURE = re.compile(
    r"no (fault|failure|defect)|no (problem|issue|error)s? (found|detected)|ndf|npf|rtok"
    r"|(re)?test(ed)? ok|work(s|ing) as (designed|intended|expected)|user error|test ticket"
    r"|not an? (fault|bug|defect|failure|incident|issue)|(raised|created|opened|logged) in error"
    r"|cancell?ed( by .*)?|can|withdrawn|rejected|declined|invalid|void|pm|prevent(at)?ive"
    r"|storniert|abgebrochen|abgelehnt|kein fehler|annulée?|ras|cancelad[oa]|sin (falla|avería)"
    r"|annullato|geannuleerd"
)
_PLANNED = r"(planned|scheduled|prevent(at)?ive|routine)"
_PLANNED_WORK = re.compile(
    rf"{_PLANNED} (works?|maintenance|outage|downtime|replacement|change|inspection|service)"
    r"|(geplante )?wartung|maintenance (préventive|planifiée)|mantenimiento (preventivo|programado)"
)
# These say so only as the type of a ticket: a status of "Scheduled" may be that of a repair.
_PLANNED_TYPE = re.compile(
    rf"{_PLANNED}|p?pm|inspection|calibration|upgrade|installation|(change|service) request"
    r"|(standard|normal) change|geplant|préventi(f|ve)|preventivo"
)
_DUPLICATE = re.compile(
    r"(duplicated?|dup|dupe|duplikat|doppelt|dublette|doublon|duplicad[oa]|duplicato|duplicaat)"
    r"( (ticket|incident|issue|call|request|report|entry|record))?( (of|to|von|de)\b.*| \S*\d+)?"
    r"|merged( (into|with) .*)?"
)
"""A whole clause such as "duplicate", "dup of INC123" or "merged into 45"."""
_REPAIRED = (
    r"(replaced|repaired|swapped|exchanged|renewed|fixed|reseated|spliced|getauscht|remplacé)"
)
_REPAIR = re.compile(rf"\b{_REPAIRED}")
_NO_REPAIR = re.compile(rf"\b(no|not|nothing|none)( \w+)? {_REPAIRED}")
"""A repair that is denied, as in "nothing replaced" or "no parts swapped"."""
_LEAD = re.compile(r"^\W*(\d+\W+)?((closed|resolved|not solved|solved)\W+(as )?)?")
"""What may come before the verdict, as in "07 - Closed as duplicate"."""
_DONE = re.compile(
    r"(closed?|resolved|solved|done|comp|completed?|fixed|cleared|geschlossen|gelöst|erledigt"
    r"|fermé|résolu|cerrado|resuelto)\b.*"
)
"""A status that begins with a word for "closed", as "Closed complete" does."""
_CLAUSE_END = re.compile(r"[,;:/().]|(?<!\w)[-–]|[-–](?!\d)")
"""Punctuation that ends a clause. The hyphen within a number such as "INC-123" does not."""


@lru_cache(maxsize=4096)
def had_failed(cell: str) -> bool | None:
    """Whether a resolution says that a part had failed, or None if it does not say.

    >>> had_failed("Replaced"), had_failed("Closed - Duplicate"), had_failed("Duplicate address")
    (True, False, None)
    """
    text = _LEAD.sub("", _plain_remark(cell))
    first_clause = _CLAUSE_END.split(text)[0].strip()
    if _DUPLICATE.fullmatch(first_clause):
        return False
    if is_planned_work(first_clause):
        return False
    denies_fault = _NO_FAILURE.fullmatch(first_clause) or _NO_FAULT.search(text.replace("-", " "))
    if _REPAIR.search(_NO_REPAIR.sub("", text)):
        return None if denies_fault else True  # "No fault found, card replaced" says both
    return False if denies_fault else None


def is_verdict(text: str) -> bool:
    """Whether `text` is "No fault found", "Duplicate" or the like, and nothing more.

    Such words mark a column of resolutions, whatever its heading.
    """
    words = _plain_remark(text).strip("?.")
    return words in ("duplicate", "duplicate of") or bool(_NO_FAULT.fullmatch(words))


def is_planned_work(text: str) -> bool:
    """Whether `text` is "Planned maintenance" or the like, and nothing more."""
    return bool(_PLANNED_WORK.fullmatch(_plain_remark(text)))


def is_planned_type(cell: str) -> bool:
    """Whether the type of a ticket is one of work that no failure called for.

    >>> is_planned_type("PM - Quarterly"), is_planned_type("Unplanned maintenance")
    (True, False)
    """
    clauses = [clause.strip() for clause in _CLAUSE_END.split(_LEAD.sub("", _plain_remark(cell)))]
    return any(is_planned_work(each) or _PLANNED_TYPE.fullmatch(each) for each in clauses)


def means_done(cell: str) -> bool:
    """Whether a status says that the ticket is no longer open."""
    return bool(_DONE.fullmatch(_plain_remark(cell)))


def _plain_remark(cell: str) -> str:
    return folded(cell.replace("_", " ").replace("’", "'"))
