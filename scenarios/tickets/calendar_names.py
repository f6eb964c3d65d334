"""The names of months and weekdays, in the languages of most ticket exports."""

from collections import defaultdict

_MONTHS = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "jänner feber mrz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januari februari mrt april maj juni juli augusti september oktober november december",
    "januar februar marts april maj juni juli august september oktober november desember",
)
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles jueves viernes sábado domingo",
    "lunedì martedì mercoledì giovedì venerdì sabato domenica",
    "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo",
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    "måndag tisdag onsdag torsdag fredag lördag söndag",
    "mandag tirsdag onsdag torsdag fredag lørdag søndag",
    "月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日",
    "星期一 星期二 星期三 星期四 星期五 星期六 星期日",
    "周一 周二 周三 周四 周五 周六 周日",
    "월요일 화요일 수요일 목요일 금요일 토요일 일요일",
)


def _abbreviations(languages: tuple[str, ...], shortest: int) -> dict[str, set[int]]:
    """The numbers, from 1, that each name or the start of a name may stand for."""
    numbers = defaultdict[str, set[int]](set)
    for names in languages:
        for number, name in enumerate(names.split(), 1):
            for length in range(shortest, len(name) + 1):
                numbers[name[:length]].add(number)
    return dict(numbers)


MONTHS = {
    name: min(numbers) for name, numbers in _abbreviations(_MONTHS, 3).items() if len(numbers) == 1
}
"""The number of each month by its name in lower case. "jui" is absent, as it may mean two."""

WEEKDAYS = _abbreviations(_WEEKDAYS, 1)
"""The ISO weekdays that each name may mean: "do" is Thursday in German and Sunday in Spanish."""
