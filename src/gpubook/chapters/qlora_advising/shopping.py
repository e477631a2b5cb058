"""Generated shopping requests in English, Spanish and Croatian, each with the JSON that it means."""

import json
import random
from dataclasses import dataclass
from typing import Any

from gpubook.data.messages import Conversation, exchange

TYPO_RATE = 0.3
# From five up, so that Croatian nouns keep one form.
QUANTITIES = range(5, 21)


@dataclass(frozen=True)
class Vocabulary:
    """Templates have `{n}` for the quantity and `{p}` for the product. Items are separated by bars."""

    add: str
    remove: str
    products: str


@dataclass(frozen=True)
class Language:
    name: str
    five_to_ten: str
    taught: Vocabulary
    unseen: Vocabulary


LANGUAGES = (
    Language(
        "English",
        "five six seven eight nine ten",
        Vocabulary(
            "add {n} {p} to my cart|put {n} {p} in the basket|i want {n} {p}|can you get me {n} {p} please"
            "|i need {n} {p} for tomorrow|throw in {n} {p}",
            "remove {n} {p} from my cart|take {n} {p} out of the basket|i no longer want {n} {p}"
            "|can you delete {n} {p} please|cancel {n} {p} for tomorrow|get rid of {n} {p}",
            "apples|bananas|eggs|lemons|candles|pencils|towels|batteries|tomatoes|socks|red onions|paper cups",
        ),
        Vocabulary(
            "my order should also include {n} {p}|we are going to buy {n} {p} today|{p}, {n} more of those",
            "please drop {n} {p} from the order|we are not going to buy {n} {p} after all|{p}, {n} fewer of those",
            "peaches|notebooks|spoons|carrots|green peppers|light bulbs",
        ),
    ),
    Language(
        "Spanish",
        "cinco seis siete ocho nueve diez",
        Vocabulary(
            "añade {n} {p} a mi carrito|pon {n} {p} en la cesta|quiero {n} {p}|puedes agregar {n} {p} por favor"
            "|necesito {n} {p} para mañana|dame {n} {p}",
            "quita {n} {p} de mi carrito|saca {n} {p} de la cesta|ya no quiero {n} {p}"
            "|puedes eliminar {n} {p} por favor|cancela {n} {p} para mañana|borra {n} {p}",
            "manzanas|plátanos|huevos|limones|velas|lápices|toallas|pilas|tomates|calcetines|cebollas rojas"
            "|vasos grandes",
        ),
        Vocabulary(
            "mi pedido debe incluir también {n} {p}|hoy vamos a comprar {n} {p}|{p}, {n} más",
            "retira {n} {p} del pedido|al final no vamos a comprar {n} {p}|{p}, {n} menos",
            "melocotones|cuadernos|cucharas|zanahorias|pimientos verdes|bombillas blancas",
        ),
    ),
    Language(
        "Croatian",
        "pet šest sedam osam devet deset",
        Vocabulary(
            "dodaj {n} {p} u moju košaricu|stavi {n} {p} u košaru|želim {n} {p}|možeš li dodati {n} {p} molim te"
            "|trebam {n} {p} za sutra|daj mi {n} {p}",
            "ukloni {n} {p} iz moje košarice|izvadi {n} {p} iz košare|više ne želim {n} {p}"
            "|možeš li obrisati {n} {p} molim te|otkaži {n} {p} za sutra|makni {n} {p}",
            "jabuka|banana|jaja|limuna|svijeća|olovaka|ručnika|baterija|rajčica|čarapa|crvenih paprika|papirnatih čaša",
        ),
        Vocabulary(
            "narudžba treba sadržavati i {n} {p}|danas ćemo kupiti {n} {p}|{p}, još {n} komada",
            "izbaci {n} {p} iz narudžbe|ipak nećemo kupiti {n} {p}|{p}, {n} komada manje",
            "bresaka|bilježnica|žlica|mrkava|zelenih krušaka|malih žarulja",
        ),
    ),
)
NUMBER_WORDS = {word: value for language in LANGUAGES for value, word in enumerate(language.five_to_ten.split(), 5)}


@dataclass(frozen=True)
class Request:
    text: str
    action: str
    product: str
    quantity: int

    @property
    def intent(self) -> dict[str, Any]:
        return {"action": self.action, "product": self.product, "quantity": self.quantity}

    @property
    def conversation(self) -> Conversation:
        return exchange(self.text, json.dumps(self.intent, ensure_ascii=False))


def requests(count: int, seed: str, *, unseen: bool = False, avoid: frozenset[str] = frozenset()) -> list[Request]:
    """Distinct requests that cycle through the languages and the actions. `unseen` shares no template or product."""
    rng, found = random.Random(seed), dict[str, Request]()
    while len(found) < count:
        language, action = LANGUAGES[len(found) % 3], ("add", "remove")[len(found) // 3 % 2]
        vocabulary = language.unseen if unseen else language.taught
        template = rng.choice(getattr(vocabulary, action).split("|"))
        product, quantity = rng.choice(vocabulary.products.split("|")), rng.choice(QUANTITIES)
        spelt = language.five_to_ten.split()[quantity - 5] if quantity <= 10 and rng.random() < 0.5 else quantity
        text = (_with_typo(template, rng) if rng.random() < TYPO_RATE else template).format(n=spelt, p=product)
        if text not in avoid:
            found.setdefault(text, Request(text, action, product, quantity))
    return list(found.values())


def _with_typo(template: str, rng: random.Random) -> str:
    """One letter dropped, doubled or swapped, outside the product and the quantity."""
    words = template.split()
    if long_words := [index for index, word in enumerate(words) if word.isalpha() and len(word) > 3]:
        index = rng.choice(long_words)
        word, at = words[index], rng.randrange(1, len(words[index]) - 1)
        slip = rng.choice([word[at + 1], word[at] * 2 + word[at + 1], word[at + 1] + word[at]])
        words[index] = word[:at] + slip + word[at + 2 :]
    return " ".join(words)


def parse_json(answer: str) -> dict[str, Any] | None:
    """The first JSON object in an answer. Chatter around it is forgiven, which favours the prompted baseline."""
    try:
        return json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]
    except ValueError:
        return None
