"""Where the installed program starts, so that a Ctrl+C during its first imports is as quiet as a later one."""

from app.cli.interrupts import ending_on_signals


def start() -> None:
    with ending_on_signals():
        from app.cli.main import main
    main()
