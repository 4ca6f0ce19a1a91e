//! The Chinese words that shape a clause, whatever it is about. Punctuation is already narrow.

use crate::gate::classify::rules::table::Words;

/// 并 and 再, but not in 合并, 并发 or 不再.
pub static AND: Words = Words::anywhere("([^合归一不])(?:并|再)([^发行且]|发[送布给到])");

pub static REQUEST: Words = Words::anywhere(
    "帮我|帮忙|帮着|替我|给我|麻烦|劳驾|烦请|拜托|^请[^问教求]|^请你|^(?:你|您)?(?:能不能|能否|可不可以|可否)|\
     ^(?:你|您)(?:能|可以)|^(?:能|可以|方便).*(?:把|一下|个)|^把|^将|\
     (?:能不能|能否|可不可以|可以|能).{0,6}[加改写做换补修](?:个|一|下|成|上)",
);
pub static FILLER: Words = Words::shaped(
    "^@+",
    "你好|您好|请问|请教一下|请|麻烦|劳驾|烦请|拜托|辛苦|能不能|能否|可不可以|可否|可以|能|方便|你|您|帮我|\
     帮忙|替我|我想让|我想|我要|我们|咱们|先|再|就|也|那|现在|马上|立即|立刻|赶紧|尽快|直接|最后|另外|顺手|\
     记得|别忘了|简单|快速|手动| ",
);
/// What turns a request into a polite question.
pub static TAG: Words =
    Words::shaped("@[? ]*$", "好吗|好不好|行吗|行不行|可以吗|吗|么|嘛|吧|呗|[?]");
pub static PARTICLES: Words = Words::anywhere(
    "^(?:一下|一遍|一次|一份|一个|下|个|掉|了)|(?:一下|一遍|一次|一份|干净|全部|统统|都|掉|了|吧|呗|给|谢谢|[? ])+$",
);
pub static LATIN: Words = Words::anywhere("[a-z.][ -~]*");

pub static ASIDE: Words = Words::anywhere(
    "^(?:不要|不用|不必|无需|不需要|别|禁止|暂不|谢谢$|多谢$|感谢$|了$|好的$|没问题的话$)",
);
pub static CONDITION: Words =
    Words::anywhere("^(?:如果|要是|若|假如|等|因为|由于|关于|根据|按照)|(?:后|前|时|的话)$");
pub static STATEMENT: Words = Words::anywhere(
    "了$|已经|已|正在|一直|总是|老是|好像|似乎|有点|太|很|是|不上|不了|不够|不足|报错|失败|超时|离职|通过|没问题|急",
);
/// A statement that is a wish, or an order whose verb no rule knows.
pub static DEMAND: Words =
    Words::anywhere("应该|应当|需要|必须|希望|想要|最好|要求|缺|得|一下|让|把|使");

pub static QUESTION: Words = Words::anywhere(
    "什么|为啥|为何|怎么|怎样|咋|如何|哪|多少|多久|多大|多长|多高|(?:^|[^这那好前近十想写加画起补])几[个点次号天种条台位岁]|\
     第几|周几|星期几|谁|啥|\
     是否|是不是|有没有|有无|会不会|要不要|需不需要|该不该|能不能|支不支持|对不对|还是|何时|干嘛|区别|有何|何为|优缺点|吗|呢|了没|[?]",
);
/// Before a question word, these show that the question is inside an order.
pub static EMBEDS: Words = Words::anywhere(
    "^(?:检查|确认|验证|检测|巡检|看|查看|测一?下|跑|运行一|执行一|通知)|一下|[写加做画建][一个篇份段]|\
     .(?:说明|介绍|关于|讲清|解释|判断|检查|校验|记录|描述|分析|对比|统计)|^(?:总结|整理|调研|梳理)",
);
pub static AUTHORS_OUTRIGHT: Words = Words::anywhere(
    "(?:写|画|拟|起草|生成|输出|实现|设计)(?:一?[个篇份段封张套首版]|[成进到入])|(?:写|生成)(?:报告|文档|方案|脚本)|整理成|汇总成|做成|改成|\
     (?:出|给我|来|要)一?[份篇版套]|(?:给出|提供|附上).*(?:方案|报告|代码|建议|意见|文档)",
);

/// A verb after one of these is a noun: "这次修改", "登录的实现".
pub static NOUN_BEFORE: Words = Words::shaped(
    "@ ?$",
    "的|把|将|这个|那个|这次|那次|本次|上次|此次|这些|这份|这条|已|已经|未|被|刚|正在|自动|最新|紧急|热",
);
/// A verb before one of these is told, not asked: "写好的", "发布完成后".
pub static TOLD: Words = Words::shaped(
    "^@",
    "[好完过]?的|之?[后前]|时[^间区]|[好完]了$|完成|失败(?:了|的原因|$)|成功|通过了|不了|不上|已",
);
/// A verb before one of these is part of a noun, unless it opens the clause: "查看部署状态".
pub static NOUN_AFTER: Words = Words::shaped(
    "^@",
    "原理|机制|流程|状态|记录$|历史|结果$|进度|时间$|环境|产物|目录|分支|请求$|人员|团队|模式$|稿|器|者|员|包|率",
);
/// Together, these make a verb part of a fronted object: "把设计文档发给他".
pub static FRONTED: Words = Words::anywhere("[把将].{0,6}$");
pub static DOCUMENT_AFTER: Words =
    Words::shaped("^@", "脚本|文档|方案|报告|计划|日志|文件|补丁|版本|通知|公告|说明|结果|纪要");
