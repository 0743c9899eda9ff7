"""The closed classes of words, in the languages that are covered in full."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Lexicon:
    """What is known of one language's words."""

    pronouns: frozenset[str]
    """Personal, possessive, demonstrative and indefinite."""
    function_words: frozenset[str]
    """The pronouns are among them."""
    vague_words: frozenset[str]
    doubt: re.Pattern[str]
    """A phrase that voices doubt, in words that are joined by spaces."""
    clitic: re.Pattern[str]
    """An ending that leaves a word the same word."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH_PRONOUNS = _words("""
    i me my mine myself you your yours yourself yourselves he him his himself she her hers herself
    it its itself we us our ours ourselves they them em their theirs themselves this that these
    those someone somebody something anyone anybody anything everyone everybody everything nobody
    nothing
""")
_ENGLISH_GRAMMAR = _words("""
    a an the some any no none each every either neither both all another other others such
    much many more most few less who whom whose which what whatever where when why how there here
    about above across after against along among around as at before behind below beneath beside
    besides between beyond by down during except for from in inside into near of off on onto out
    outside over through till to toward towards under underneath until up upon with within without
    and or but nor so yet because cause if unless although though while whether since than then
    am is are was were be been being have has had having do does did will would shall should can
    cannot could may might must ought gonna let's not ain't isn't aren't wasn't weren't haven't
    hasn't hadn't don't doesn't didn't won't wouldn't shouldn't can't couldn't mustn't
    also too very just quite only even now like oh okay ok alright well yes yeah yep huh
""")
_MANDARIN_PRONOUNS = _words("""
    我 你 您 他 她 它 牠 咱 俺 我们 你们 他们 她们 它们 咱们 自己 大家 人家 别人 有人
    这 那 这个 那个 这些 那些 这种 那种 这位 那位 这里 那里 这儿 那儿 这边 那边 这样 那样 这样子
""")
_MANDARIN_GRAMMAR = _words("""
    的 地 得 之 所 了 着 著 过 们 吗 呢 吧 啊 呀 啦 嘛 哦 喔 噢 哎 唉 哈 呐 的话 对 好 好了
    谁 什么 啥 哪 哪个 哪里 哪儿 怎么 怎样 怎么样 为什么 这么 那么 几 每 各 某 其他 另 另外 有的
    在 正 正在 从 向 往 朝 到 给 把 被 让 跟 和 与 同 比 为 为了 以 于 由 对于 关于
    上 下 里 中 上面 下面 里面 里头 外面 前面 后面 旁边 以后 之后 以前 之前
    而 而且 并 并且 或 或者 还是 但 但是 可是 不过 因为 所以 如果 虽然 然后 于是 还有 以及
    是 就是 不是 也是 都是 有 没 没有 不 别 会 要 能 可以 应该 可能 好像
    也 都 就 还 又 再 才 很 太 更 最 非常 已经 只 只是 一直 一边
    一 一个 一些 一点 一下 一只 一条 一位 一张 个 些 条 位 张
""")

LEXICONS: dict[str | None, Lexicon] = {
    "en": Lexicon(
        pronouns=_ENGLISH_PRONOUNS,
        function_words=_ENGLISH_PRONOUNS | _ENGLISH_GRAMMAR,
        vague_words=_words("""
            thing things thingy stuff something someone somebody somewhere anything whatever
            whatnot whatsit whatchamacallit
        """),
        doubt=re.compile(
            r"\b(?:(?:don't|do not|can't|cannot) (?:know|remember|recall|tell)|dunno|not sure"
            r"|i (?:forget|forgot|guess|suppose|think)|maybe|perhaps|probably"
            r"|what do you call|what(?:'s| is) (?:it|that) called)\b"
        ),
        clitic=re.compile(r"(?<!^let)'(?:s|re|ve|ll|d|m)$"),
    ),
    "zh": Lexicon(
        # 啊, 这个 and 那个 fill pauses too, but text alone cannot tell that from their other uses.
        pronouns=_MANDARIN_PRONOUNS,
        function_words=_MANDARIN_PRONOUNS | _MANDARIN_GRAMMAR,
        vague_words=_words("东西 玩意 玩意儿 什么 什么的 啥 之类 某个 某些"),
        doubt=re.compile(
            "|".join(
                " ?".join(phrase)
                for phrase in sorted(
                    _words("""
                        不知道 不晓得 不清楚 不确定 不记得 记不得 记不清 想不起 我忘 叫什么 怎么说
                        我猜 我觉得 好像 可能 也许 大概
                    """)
                )
            )
        ),
        clitic=re.compile(r"(?<=..)[儿们]$"),
    ),
}
