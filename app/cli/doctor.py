"""`kinesic doctor`."""


def doctor() -> None:
    """Say what is installed, what is plugged in, and what to do next."""
    from app.doctor.checks import examine

    for finding in examine():
        print(f"{finding.state:<4} {finding.subject}: {finding.detail}", flush=True)
        if finding.fix:
            print(f"     -> {finding.fix}", flush=True)
