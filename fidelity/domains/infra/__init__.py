"""Terraform and OpenTofu configurations, and other files in HCL's native syntax.

Content is the blocks with their labels, the attributes with their expressions, and comments. Ignored
is what `terraform fmt` alters, the spelling of literals, and the order of attributes, of top-level
blocks and of a module's files. https://github.com/hashicorp/hcl/blob/main/hclsyntax/spec.md
"""

from fidelity.domains.infra.modules import read_configuration
from fidelity.domains.infra.reconcile import reconcile
from fidelity.tree import Domain, Format

# After nothing but comments and blank lines, a block that only Terraform has.
_PATTERN = (
    r"\A(?:\s++|(?:#|//).*+|/\*(?:[^*]++|\*(?!/))*+\*/)*+"
    r'(?:(?:(?:resource|data) ++"[\w-]++"|variable|output|module|provider) ++"[\w-]++" *+\{'
    r"|(?:terraform|locals) *+\{\s*+(?:[#/]|[\w-]++ *+[={\"]))"
)

DOMAIN = Domain(
    "infra",
    [Format("hcl", read_configuration, (".tf", ".tfvars", ".tofu", ".hcl"), pattern=_PATTERN)],
    aliases=("terraform", "opentofu", "hcl", "tf"),
    summary="Terraform and OpenTofu configurations, and other HCL",
    files="pooled",
    reconcile=reconcile,
)
