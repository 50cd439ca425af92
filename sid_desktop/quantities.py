"""Numbers in plain words, for the app and the command line alike."""


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def length(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s" if seconds < 100 else clock(seconds)


def percent(share: float) -> str:
    """Never 100%: no answer is certain."""
    return f"{min(round(100 * share), 99)}%"


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def people(number: int) -> str:
    return count(number, "person", "people")


def time_left(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 60:
        return "less than a minute left"
    return f"about {count(minutes, 'minute') if minutes < 100 else count(round(minutes / 60), 'hour')} left"
