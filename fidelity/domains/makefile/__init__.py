"""Makefiles, as GNU make reads them. Nothing is expanded or run.

Content: rules with their recipes, variables with their operators, conditionals, directives and comments.
Ignored: continuations, `${X}` for `$(X)`, and the order of statements where make's result does not depend on it.

https://www.gnu.org/software/make/manual/make.html
"""

from fidelity.domains.makefile.order import free_order
from fidelity.domains.makefile.reader import read_makefile
from fidelity.syntax.reconciling import in_turn, per_file
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Domain, Format

# It starts as a makefile does, and before any code fence has a line that little else has.
_PATTERN = (
    r"\A(?!#!(?!.*make))(?:[ \t]*+(?:#.*+)?\n)*+"
    r"(?=[\w.$(){}%/ \t-]++[:?+]*[:=]|-?include |ifn?(?:eq|def) |export |define |\$\()(?:(?!```|~~~).*+\n)*?"
    r"(?:\.PHONY *:|ifn?eq \(.*\$[({]|[A-Z_]++[ \t]*+[:?]=.*\$\(|include .*\.mk$"
    r"|[\w$%./(){} -]++:(?!=).*+\n\t(?:@|\$[({][A-Z]|.* \$[@<^]))"
)

DOMAIN = Domain(
    "makefile",
    [Format("makefile", read_makefile, ("makefile", "makefile.", ".mk", ".mak", ".make"), pattern=_PATTERN)],
    aliases=("make", "gnumake"),
    summary="GNU makefiles",
    reconcile=in_turn(reconcile_remarks, per_file(free_order)),
)
