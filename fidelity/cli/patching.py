from fidelity.cli.flags import AddCommand


def add_commands(command: AddCommand) -> None:
    pass
