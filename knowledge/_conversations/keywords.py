"""The phrases that select each built-in skill, by language. Commas separate them.

A phrase may stand anywhere in a question, so a language needs no spaces between its words.
"""

_PHRASES = {
    "assess": {
        "en": "impact, what breaks, would break, will break, safe to, assess, "
        "if i change, if i remove, if i rename, if we change, my change",
        "zh": "影响, 评估, 会破坏, 会坏, 如果我改, 如果我修改, 如果我删, 如果我把, 如果修改, "
        "如果删, 如果把, 如果重命名, 我的改动, 我的修改, 能删, 可以删, 安全地",
        "zh-TW": "影響, 評估, 會破壞, 會壞, 如果我刪, 如果刪, 如果重新命名, 我的改動, 我的變更, "
        "能刪, 可以刪",
        "ja": "影響, 壊れ, 変更したら, 変更すると, 変更しても, 削除したら, 削除すると, 削除しても",
        "ko": "영향, 바꾸면, 변경하면, 수정하면, 삭제하면, 삭제해도",
        "th": "ผลกระทบ, ถ้าเปลี่ยน, ถ้าแก้, ถ้าลบ, จะพัง",
    },
    "onboard": {
        "en": "onboard, new to, new here, where do i start, should i start, overview",
        "zh": "入门, 快速上手, 如何上手, 怎么上手, 新手, 新人, 新来, 刚接触, 刚加入, "
        "概览, 概述, 整体架构, 从哪开始, 从哪里开始, 从哪儿开始, "
        "介绍这个项目, 介绍一下这个项目, 介绍一下项目",
        "zh-TW": "入門, 新來, 剛接觸, 剛加入, 概覽, 整體架構, 從哪開始, 從哪裡開始, 介紹這個專案, "
        "介紹一下這個專案",
        "ja": "概要, 全体像, 初心者, どこから読, どこから始, オンボーディング",
        "ko": "개요, 입문, 온보딩, 어디서부터, 처음인데",
        "th": "ภาพรวม, มือใหม่, เริ่มจากตรงไหน, เริ่มตรงไหน",
    },
    "explain": {
        "en": "explain, how does, how do, how is, how are, what does, walk me through",
        "zh": "解释, 讲解, 讲讲, 说明, 介绍, 如何, 怎么, 怎样, 原理, 做什么, 做了什么, 干什么, "
        "什么作用, 作用是",
        "zh-TW": "解釋, 講解, 說明, 介紹, 怎麼, 怎樣, 做什麼, 做了什麼, 什麼作用",
        "ja": "説明, 解説, 仕組み, どのように, どうやって, どう動, 何をし, 何をす",
        "ko": "설명, 어떻게, 원리, 무엇을 하",
        "th": "อธิบาย, อย่างไร, ยังไง, ทำอะไร",
    },
}


def keywords_of(skill: str) -> tuple[str, ...]:
    return tuple(", ".join(_PHRASES[skill].values()).split(", "))
