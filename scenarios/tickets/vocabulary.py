"""The headings that ticket systems give to the columns of a log.

The heading of a moment is an event, such as "opened", in one of the `_FORMS`, such as "date {}".
Words like "ausvn" and "actlabhrs" are the names of fields in SAP and Maximo.
"""

import re
from functools import cache
from itertools import product

from ..column_names import ColumnNames
from ..headings import Heading, Vocabulary

_FAILED = (
    "failed, failure start, fault start, outage start, malfunction start, malfunct start, "
    "occurred, ausvn, störungsbeginn"
)
_OPENED = (
    "opened, open, opening, reported, reportdate, report date, raised, created, create, creation, "
    "sys created, submit, submitted, logged, notification, notif, qmdat, eröffnet, geöffnet, "
    "gemeldet, erstellt, ouvert, ouverture, créé, création, abierto, apertura, creado, creada"
)
_STARTED = "start, started, begin, actual start, actstart, from, beginn, début, inicio"
_RESTORED = (
    "restored, restore, restoration, service restored, outage end, fault end, malfunction end, "
    "malfunct end, ausbs, störungsende, repaired, fixed, cleared, clear, recovered, "
    "back in service"
)
_RESOLVED = "resolved, resolve, last resolved, solved, gelöst, behoben, erledigt, résolu, resuelto"
_ENDED = (
    "end, ended, finish, finished, actual finish, actfinish, actualfinish, completed, completion, "
    "to, ende, fin"
)
_CLOSED = "closed, close, closing, closure, geschlossen, fermé, clôture, cerrado, cierre"
_FORMS = (
    "{}, {} at, {} on, {} date, date {}, date of {}, {} date time, {} datetime, {} date and time, "
    "date time {}, {} timestamp, {} datum, {} am, {} le, date de {}, date d {}, fecha {}, "
    "fecha de {}, {} time, time {}, time of {}"
)

_PLACES = (
    "serial, serial number, serial no, s n, asset, asset tag, asset id, asset number, assetnum, "
    "equipment id, equipment number, unit id, device id, instance, site, site id, site name, "
    "location, functional location, server, host, hostname, node, rack, shelf, slot, port, position"
)
_EQUIPMENT = "equipment, unit, device, cmdb ci, configuration item, ci, ci name, affected ci"
_PARTS = (
    "part, parts, part name, part type, failed part, faulty part, replaced part, object part, "
    "component, components, component s, component name, failed component, item, "
    "bauteil, komponente, teil, pièce, composant, pieza, componente, equipment type, asset type, "
    "part number, part no"
)


class _LogVocabulary(Vocabulary):
    """A vocabulary whose headings may end in a zone."""

    def read(self, heading: str) -> Heading | None:
        """As any heading is read, but "opened_utc" is "opened (utc)".

        Remedy marks its headings with * and +, which mean nothing here.
        """
        zone = re.search(r"(?i)[ _](utc|gmt|local)$", heading)
        if self.names.get(heading) is None:
            heading = heading[: zone.start()] if zone else heading.rstrip("*+")
        found = super().read(heading)
        return found._replace(unit=found.unit or zone[1]) if found and zone else found


def _spellings(events: str) -> list[str]:
    """The headings for the moments of some events: "open" gives "open date" and "opendate"."""
    spaced = [form.format(event) for event, form in product(events.split(", "), _FORMS.split(", "))]
    return [spelling for phrase in spaced for spelling in (phrase, phrase.replace(" ", ""))]


@cache
def _headings_for(*groups: str) -> str:
    """The headings for the moments of all events in `groups`, in order and joined by ", "."""
    return ", ".join(spelling for events in groups for spelling in _spellings(events))


def log_vocabulary(names: ColumnNames) -> Vocabulary:
    """The headings of a log of tickets. Those of each key run from the surest to the least sure.

    A failure starts before its ticket is opened, and ends before its ticket is closed.
    """
    synonyms = {
        "part": f"{_PARTS}, {_EQUIPMENT}, name",
        "opened": f"{_headings_for(_FAILED)}, failure date, failure time, date of failure, "
        f"fault date, fault time, {_headings_for(_OPENED, _STARTED)}, "
        "date, date time, timestamp, datum",
        "opened_time": "auztv, start malfn, mzeit",
        "closed": f"{_headings_for(_RESTORED, _RESOLVED)}, resolution date, resolutiondate, "
        f"date de résolution, repair date, resolution time, fix time, "
        f"{_headings_for(_ENDED, _CLOSED)}",
        "closed_time": "auztb, malfend",
        "timezone": "time zone, tz, utc offset",
        "duration": "downtime, down time, outage duration, outage time, outage, "
        "time to resolve, breakdown duration, ausfalldauer",
        "work": "work time, working time, worked, time worked, hours worked, minutes worked, "
        "work duration, actual work, hands on, hands on time, wrench time, labor, labour, "
        "labor time, labour time, actual labor, actual labour, actlabhrs, man hours, time spent, "
        "timespent, total time spent, effort, active repair time, repair time, repair duration, "
        "repair, time to repair, mttr, arbeitszeit, istarbeit",
        "resolution": "resolution code, resolution category, resolution type, close code, "
        "closure code, closing code, clear code, close reason, status reason, outcome, result, "
        "finding, findings, disposition, cause, cause code, root cause, remedy, action taken, "
        "resolution notes, close notes, lösung, befund, résolution, resolución",
        "status": "state, incident state, ticket status, statut, état, estado",
        "type": "work type, order type, maintenance type, ticket type, issue type, incident type, "
        "job type, task type, event type, record type, outage type, category, ticket category, "
        "class, kind, typ, auftragsart, tipo",
        "technicians": "crew size, team size, headcount, number of technicians, techs, engineers, "
        "workers, persons, people, men",
        "asset": _PLACES,
        "ticket": "ticket id, ticket number, ticket no, number, id, issue key, key, incident, "
        "incident id, incident number, work order, wonum, ticketid",
    }
    return _LogVocabulary(list(synonyms), synonyms, names)


@cache
def paperwork_vocabulary() -> Vocabulary:
    """The headings of a ticket's own life, which stand in where those of its failure are empty."""
    synonyms = {"opened": _headings_for(_OPENED), "closed": _headings_for(_RESOLVED, _CLOSED)}
    return _LogVocabulary(list(synonyms), synonyms)


def equipment_vocabulary(names: ColumnNames) -> Vocabulary:
    """The headings that name the part, unless another column does: then they say which one."""
    return Vocabulary(["asset"], {"asset": _EQUIPMENT}, names)


def installed_vocabulary(names: ColumnNames) -> Vocabulary:
    """The headings of a table of how many of each part there are."""
    synonyms = {
        "part": f"{_PARTS}, {_EQUIPMENT}, name",
        "installed": "installed base, count, quantity, qty, number, units, population, n",
    }
    return Vocabulary(list(synonyms), synonyms, names)
