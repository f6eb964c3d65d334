"""What a ticket's resolution or status says: whether a part had failed, and if it is done."""

import re
from functools import lru_cache

from ..names import folded

_NO_FAULT = re.compile(
    r"\b(no (faults?|trouble|defects?|problems?|failures?|issues?|errors?) "
    r"(was |were )?(found|detected|identified|observed)|(fault|problem|trouble) not found"
    r"|nff|ntf|ndf|npf|cnd|rtok|retest(ed)? ok|right when tested"
    r"|(can ?not|can't|could ?not|couldn't|unable to) (be )?(reproduce|duplicate|replicate)d?"
    r"|not reproducible|false (alarm|alert|positive)|work(s|ing) as (designed|intended|expected)"
    r"|kein fehler (gefunden|feststellbar|festgestellt)|ohne befund|fehlalarm|nicht reproduzierbar"
    r"|aucun (défaut|problème) (trouvé|constaté)|fausse alarme|non reproductible"
    r"|falsa alarma|no reproducible|nessun guasto riscontrato|geen (fout|storing) gevonden)\b"
)
_REPAIR = re.compile(
    r"(?<!not )(?<!nothing )\b(replaced|repaired|swapped|fixed|getauscht|remplacé)"
)
# These words also describe real faults, as in "duplicate address", so they must stand alone.
_NO_FAILURE_ALONE = re.compile(
    r"(closed |resolved )?(as )?("
    r"(duplicated?|dup|dupe|duplikat|doppelt|dublette|doublon|duplicad[oa]|duplicato|duplicaat)"
    r"( (ticket|incident|issue|call|request|report|entry|record))?( (of|to|von|de)\b.*| \S*\d+)?"
    r"|merged( (into|with) .*)?|cancell?ed( by .*)?|can|withdrawn|rejected|declined|invalid|void"
    r"|(raised|created|opened|logged) in error|not an? (fault|bug|defect|failure|incident|issue)"
    r"|no (fault|failure|defect)|tested ok|user error|test ticket"
    r"|(planned|scheduled|preventive|preventative) (work|works|maintenance|outage|replacement)"
    r"|storniert|abgebrochen|abgelehnt|kein fehler|annulée?|ras|cancelad[oa]|sin (falla|avería)"
    r"|annullato|geannuleerd)"
)
_DONE = re.compile(
    r"(closed?|resolved|done|comp|completed?|fixed|cleared|geschlossen|gelöst|erledigt"
    r"|fermé|résolu|cerrado|resuelto)\b.*"
)
_CLAUSE_END = re.compile(r"[,;:/().]|(?<!\w)[-–]|[-–](?!\d)")


@lru_cache(maxsize=4096)
def had_failed(cell: str) -> bool | None:
    """Whether a resolution says that a part had failed, or None if it does not say.

    >>> had_failed("Replaced"), had_failed("Closed - Duplicate"), had_failed("Duplicate address")
    (True, False, None)
    """
    text = _words(cell)
    if _REPAIR.search(text):
        return True
    if _NO_FAULT.search(text.replace("-", " ")):
        return False
    clauses = (clause.strip() for clause in _CLAUSE_END.split(text))
    return False if any(map(_NO_FAILURE_ALONE.fullmatch, clauses)) else None


def is_verdict(text: str) -> bool:
    """Whether `text` is "No fault found", "Duplicate" or the like, and nothing more.

    Such words mark a column of resolutions, whatever its heading.
    """
    words = _words(text).strip("?.")
    return words in ("duplicate", "duplicate of") or bool(_NO_FAULT.fullmatch(words))


def means_done(cell: str) -> bool:
    """Whether a status says that the ticket is no longer open."""
    return bool(_DONE.fullmatch(_words(cell)))


def _words(cell: str) -> str:
    return folded(cell.replace("_", " ").replace("’", "'"))
