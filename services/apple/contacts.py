"""Who a name stands for. Pure functions over the address book."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from services.core import DaywardError

EMAIL = re.compile(r"[^\s@,;<>]+@[^\s@,;<>]+\.[^\s@,;<>]+")
NUMBER = re.compile(r"\+?[\d\s().-]+")
INTERNATIONAL = re.compile(r"\+[1-9][0-9]{6,14}")


def words(text: str) -> list[str]:
    """Without case or accents, which speech and haste lose."""
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return "".join(" " if unicodedata.category(c)[0] not in "LMN" else c for c in bare).split()


def plain_address(address: str) -> str:
    """Contacts keeps a number as it was pasted, with spaces and invisible direction marks."""
    shown = "".join(c for c in address if unicodedata.category(c) != "Cf").strip()
    # The 0 in "+44 (0)20" is not dialled.
    return shown.lower() if "@" in shown else re.sub(r"(?<=\d) ?\(0\)|[\s().\u2010-\u2015-]", "", shown)


class Recipient(NamedTuple):
    name: str
    """Empty for an address that is not in Contacts."""
    address: str

    def __str__(self) -> str:
        return f"{self.name} ({self.address})" if self.name else f"{self.address} (not in your Contacts)"


@dataclass(frozen=True)
class Contact:
    name: str
    nickname: str = ""
    phones: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()

    @property
    def words(self) -> set[str]:
        return set(words(f"{self.name} {self.nickname}"))

    def recipients(self, *, by_mail: bool = False) -> list[Recipient]:
        addresses = map(plain_address, self.emails if by_mail else self.phones + self.emails)
        return [Recipient(self.name, address) for address in dict.fromkeys(addresses) if address]


def called(name: Iterable[str], book: Sequence[Contact]) -> list[Contact]:
    """Everyone whose name holds all of these words. A card that two accounts hold counts once."""
    wanted = set(name)
    return list(dict.fromkeys(contact for contact in book if wanted and wanted <= contact.words))


def resolve(to: str, book: Sequence[Contact], *, by_mail: bool = False) -> list[Recipient]:
    """All whom `to` may mean. The errors quote nothing from Contacts, as a model reads them."""
    if NUMBER.fullmatch(address := plain_address(to)) or EMAIL.fullmatch(address):
        holders = [each for c in book for each in c.recipients(by_mail=by_mail) if each.address == address]
        if holders:
            return holders[:1]
        if EMAIL.fullmatch(address) or (INTERNATIONAL.fullmatch(address) and not by_mail):
            return [Recipient("", address)]
        other = "an e-mail address" if by_mail else "a phone number with + and its country code"
        raise DaywardError(f"{to} is nobody's address in Contacts. Give the person's name, or {other}.")
    contacts = called(words(to), book)
    found = list(dict.fromkeys(each for c in contacts for each in c.recipients(by_mail=by_mail)))
    if not contacts:
        raise DaywardError(f"Nobody in Contacts is called {to}. Ask the owner whom they mean.")
    if not found:
        raise DaywardError(f"Contacts has no {'e-mail ' * by_mail}address for {to}.")
    return found


def named_in(said: Iterable[str], contact: Contact, book: Sequence[Contact]) -> bool:
    """Whether the owner's words hold the contact's first name or nickname, and fit nobody else."""
    used = contact.words & {word for text in said for word in words(text)}
    first_words = words(contact.name)[:1] + words(contact.nickname)[:1]
    return not used.isdisjoint(first_words) and called(used, book) == [contact]
