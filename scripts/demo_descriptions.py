"""What the demo's speakers say. The more severe the speaker, the vaguer and more halting."""

from dataclasses import dataclass

from numpy.random import Generator


@dataclass(frozen=True)
class Event:
    """One thing that happens in a picture. `|` separates ways to say the same."""

    who: str
    does: str
    detail: str
    vaguely_who: str
    vaguely_does: str


@dataclass(frozen=True)
class Stretch:
    """Words said in one go, ending in a comma or a full stop, and the silence added after them."""

    text: str
    pause: float


@dataclass(frozen=True)
class Language:
    space: str
    comma: str
    stop: str
    characters_a_second: float
    fillers: str
    links: str


LANGUAGES = {
    "en": Language(" ", ",", ".", 16.5, "um|uh|um|well|let me see", "and|and|then|over there"),
    "zh": Language("", "，", "。", 4.9, "呃|那个|呃|这个|我看看", "还有|然后|旁边|那边"),
}

# fmt: off
OPENINGS = {
    "en-1": "this is a farm|it's a morning on the farm|I see a farmyard",
    "en-2": "this is the beach|it's a sunny day at the beach|they're at the seaside",
    "en-3": "it's winter|it's a snowy day|it has been snowing",
    "zh-1": "这是一个市场|这是街上的水果摊|大家在买水果",
    "zh-2": "外面在下雨|这是一个车站|今天是下雨天",
    "zh-3": "这是晚上|一家人在露营|他们在山里过夜",
}

EVENTS = {
    "en-1": (
        Event("a farmer|the farmer", "is driving a tractor|is riding his red tractor",
              "across the field|past the barn", "a man|somebody", "is driving that thing"),
        Event("a little girl|a girl", "is feeding the chickens|is throwing corn to the hens",
              "from a bucket|in the yard", "a kid|that one", "is giving them something"),
        Event("a goat|a white goat", "is eating a shirt|is chewing a shirt",
              "on the washing line|off the line", "an animal|that animal", "is eating something"),
        Event("a woman|the mother", "is hanging out the washing|is hanging up clothes",
              "in the sunshine|to dry", "a lady|somebody", "is doing the things"),
        Event("a boy|a young boy", "is picking apples|is reaching for an apple",
              "from the tree|with his basket", "a kid|the other one", "is getting something"),
    ),
    "en-2": (
        Event("a boy|a little boy", "is building a sandcastle|is making a castle",
              "with a flag on top|beside his bucket", "a kid|that one", "is making something"),
        Event("a woman|the mother", "is reading a book|is enjoying her book",
              "under the umbrella|in the shade", "a lady|somebody", "is sitting there"),
        Event("a seagull|a hungry seagull", "is stealing a sandwich|has taken a sandwich",
              "from the basket|behind her back", "a bird|that bird", "has got something"),
        Event("a man|an old man", "is rowing a boat|is rowing his little boat",
              "out on the sea|towards the lighthouse", "somebody|a man", "is in that thing"),
        Event("a girl|a little girl", "is throwing a ball|is playing ball",
              "for her dog|with a brown dog", "a kid|the other one", "is playing with it"),
    ),
    "en-3": (
        Event("a girl|a little girl", "is building a snowman|has made a snowman",
              "with a carrot nose|with a black hat", "a kid|that one", "is making something"),
        Event("a man|the father", "is shovelling snow|is clearing the path",
              "in front of the house|by the door", "somebody|a man", "is doing some work"),
        Event("a dog|a brown dog", "is running off with a scarf|has stolen a red scarf",
              "in its mouth|from the snowman", "an animal|the dog", "has got something"),
        Event("a boy|a young boy", "is riding a sled|is sliding on his sled",
              "down the hill|with his arms up", "a kid|the other one", "is on that thing"),
        Event("the grandmother|an old lady", "is bringing hot drinks|is carrying two cups",
              "on a tray|for the children", "a lady|somebody", "is holding some things"),
    ),
    "zh-1": (
        Event("一位阿姨|老板娘", "在卖水果|在卖西瓜和橘子",
              "摊子上摆得满满的|她笑得很开心", "有个人|那个女的", "在卖东西"),
        Event("一位老奶奶|老太太", "的袋子破了|提的袋子破了",
              "苹果掉了一地|苹果都掉出来了", "那个人|有个人", "的东西掉了"),
        Event("一个小男孩|小男孩", "在帮忙捡苹果|跑过来捡苹果",
              "他很有礼貌|他穿着蓝色的衣服", "小孩|那个小孩", "在拿东西"),
        Event("一个小女孩|小姑娘", "拿着一个气球|拉着红色的气球",
              "站在路边看|她非常高兴", "小孩|还有一个", "拿着那个东西"),
        Event("一只小猫|一只花猫", "在睡觉|趴着睡觉",
              "就在桌子下面|睡得很香", "有个动物|那个猫", "在那里"),
    ),
    "zh-2": (
        Event("一辆公共汽车|绿色的公交车", "开过来了|马上要进站了",
              "车上坐着几个人|司机看着前面", "有个车|那个车", "来了"),
        Event("一位妈妈|一位女士", "打着红色的雨伞|打着伞等车",
              "站在站牌旁边|她在向司机招手", "有个人|那个女的", "拿着那个东西"),
        Event("一个小女孩|小姑娘", "在水里跳来跳去|在踩水玩",
              "她穿着黄色的雨衣|水花到处都是", "小孩|那个小孩", "在那里玩"),
        Event("一位老爷爷|老先生", "坐着看报纸|在椅子上看报纸",
              "他戴着眼镜|看得很认真", "有个人|那个老人", "在看东西"),
        Event("一只小狗|一只黄狗", "在躲雨|在车站里躲雨",
              "它不想出去|就在椅子旁边", "有个动物|那个狗", "在那里"),
    ),
    "zh-3": (
        Event("爸爸|一位先生", "在火上煮汤|正在做晚饭",
              "锅里冒着热气|手里拿着勺子", "有个人|那个男的", "在弄东西"),
        Event("妈妈|一位女士", "在弹吉他|一边弹吉他一边唱歌",
              "她坐在木头上|看起来很开心", "有个人|那个女的", "拿着那个东西"),
        Event("一个小女孩|女儿", "在用望远镜看月亮|在看天上的星星",
              "月亮又大又圆|她看得很认真", "小孩|那个小孩", "在看那个"),
        Event("一个小男孩|儿子", "抱着一些木头|正在搬木头",
              "要去帮爸爸生火|从帐篷那边走过来", "小孩|还有一个", "在拿东西"),
        Event("一只猫头鹰|有只猫头鹰", "站在树上|停在树枝上",
              "眼睛睁得大大的|正看着他们", "有个鸟|那个鸟", "在上面"),
    ),
}
# fmt: on


@dataclass(frozen=True)
class Describer:
    """Someone who describes pictures, with a severity from 0 (fluent) to 1 (very halting)."""

    language: Language
    severity: float
    rng: Generator

    def describe(self, picture: str, seconds: float) -> list[Stretch]:
        """Mention events, in any order, for about this long: length must not reveal severity."""
        said = []
        if self._happens(0.7, 0.4):
            said.append(self._sentence_end(self._pick(OPENINGS[picture])))
        for event in self.rng.permutation(EVENTS[picture]):
            longer = said + self._mention(event, linked=bool(said) and self._happens(0.4, 0.6))
            if abs(self._seconds(longer) - seconds) < abs(self._seconds(said) - seconds):
                said = longer
        return said

    def _mention(self, event: Event, linked: bool) -> list[Stretch]:
        language, stretches = self.language, []
        if self._happens(0.05, 0.55):
            stretches.append(self._hesitation(self._pick(language.fillers)))
        words = [self._pick(language.links)] if linked else []
        words.append(self._pick(event.vaguely_who if self._happens(0, 0.65) else event.who))
        if self._happens(0.03, 0.6):
            stretches.append(self._hesitation(language.space.join(words)))
            words = []
        vague = self._happens(0, 0.65)
        words.append(self._pick(event.vaguely_does if vague else event.does))
        if not vague and self._happens(0.85, 0.05):
            if not language.space:  # A Mandarin detail is a clause of its own.
                stretches.append(Stretch("".join(words) + language.comma, 0))
                words = []
            words.append(self._pick(event.detail))
        return [*stretches, self._sentence_end(language.space.join(words))]

    def _hesitation(self, text: str) -> Stretch:
        return Stretch(text + self.language.comma, self._pause(0.15, 0.8))

    def _sentence_end(self, text: str) -> Stretch:
        return Stretch(text + self.language.stop, self._pause(0.15, 1.1))

    def _seconds(self, stretches: list[Stretch]) -> float:
        own_pause = 0.2  # What the synthesiser leaves at a punctuation mark.
        rate = self.language.characters_a_second
        return sum((len(s.text) - 1) / rate + own_pause + s.pause for s in stretches)

    def _pause(self, fluent: float, halting: float) -> float:
        return self._between(fluent, halting) * self.rng.lognormal(sigma=0.35)

    def _happens(self, fluent: float, halting: float) -> bool:
        return self.rng.random() < self._between(fluent, halting)

    def _between(self, fluent: float, halting: float) -> float:
        return fluent + self.severity * (halting - fluent)

    def _pick(self, ways: str) -> str:
        return str(self.rng.choice(ways.split("|")))
