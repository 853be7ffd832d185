"""Keeping credentials that people left in code, tickets and logs out of the index and of prompts."""

import re
from fnmatch import translate

_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".npmrc", ".pypirc", ".netrc", ".pgpass", ".htpasswd"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.tfstate*", "*.tfvars", "kubeconfig"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*credentials", "*credentials.json"),
    *("secret*.y*ml", "secret*.json", "secret*.toml", "secrets", ".secrets", ".ssh", ".aws", ".gnupg"),
)
_SECRET_NAME = re.compile("|".join(map(translate, _FILES)), re.IGNORECASE)
_CREDENTIAL = re.compile(
    r"""
    -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY [\s\S]*? (?: -----END[A-Z ]{0,40}----- | \Z )
    | \b(?: AKIA[0-9A-Z]{16} | (?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|AIza|ATATT|eyJ)
        [\w.=-]{20,} | xox[cde][.-][\w.%+/=-]{20,} )
    | (?<=Bearer\ ) [\w.~+/=-]{16,}
    | (?<=[Aa]uthorization:\ Basic\ ) [\w+/=]{8,}
    | (?<=://) [^\s/@:]{0,100} : [^\s/@]{1,200} (?=@)
    | (?P<name> (?i:password|passwd|secret|secret_?key|token|api_?key|access_?key)
        ["']? [ \t]{0,30} (?: := | => | [:=] ) [ \t]{0,30} ["']? )
      (?= [^\s"'()]{0,100} \d ) [^\s"'()]{8,100}+ (?!\() [^\s"'()]*+
    """,
    re.VERBOSE,
)


def is_secret_file(path: str) -> bool:
    return any(map(_SECRET_NAME.match, path.split("/")))


def mask(text: str) -> str:
    return _CREDENTIAL.sub(lambda found: f"{found['name'] or ''}[secret]", text)
