//! Chinese verbs, and what each means with which object.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

use crate::gate::classify::Class::{Action, Generate, Maintenance, Query};
use crate::gate::classify::rules::table::Object::{Any, Is, Mentions};
use crate::gate::classify::rules::table::{Rule, Words};
use crate::kit::text::pattern;

const fn verbs(source: &'static str) -> Words {
    Words::shaped("^@$", source)
}

static AUTHOR: Words = verbs(
    "写|编写|撰写|重写|改写|起草|草拟|拟定|拟|生成|实现|开发|设计|重构|修复|修改|修正|修订|修|改|改进|改造|优化|\
     完善|补充|补全|补|添加|增加|新增|加|加上|翻译|译成|润色|校对|总结|汇总|整理|梳理|归纳|制定|制作|绘制|画|\
     规划|策划|评审|审查|审阅|审核|点评|评估|分析|调研|转换|转成|迁移|移植|封装|抽取|提取|抽成|拆分|拆成|替换|\
     换成|重命名|简化|精简|扩写|缩写|续写|调整|更新|升级|配置|设置|搭建|搭|创建|新建|建|做|弄|搞|解决|处理|\
     接入|集成|对接|适配|兼容|格式化|排版|美化|注释|编辑|定义|引入|去掉|去除|回复|准备|编|起个|想个|想几|列个|review",
);
static ACT: Words = verbs(
    "部署|发布|上线|下线|上架|下架|发版|回滚|回退|推送|推到|推上|推一下|强推|合并|合入|合到|合进|合了|合一下|提交|\
     发送|发给|发到|发个|发一|发条|发封|发邮件|发消息|发短信|发通知|发出|发放|群发|转发|抄送|通知|提醒|告知|邀请|\
     分享|上传|重启|启动|停止|停掉|停用|暂停|关闭|关掉|关停|关机|开启|打开|启用|禁用|杀掉|终止|销毁|释放|扩容|\
     缩容|扩到|缩到|扩展到|切换|切到|切回|授予|授权|开通|撤销|撤回|收回|回收|吊销|注销|封禁|封掉|解封|拉黑|冻结|\
     解冻|锁定|解锁|重置|批准|审批|驳回|拒绝|支付|付款|付|转账|打款|退款|退给|退还|汇款|充值|报销|缴纳|购买|下单|\
     续费|续订|续期|预订|预约|订|取消|分配|指派|转给|转交|恢复|还原|归档|同步|导入|打标签|打个|打上|轮换|踢出|\
     移出|拉进|拉到|加入|加到|加进|屏蔽|标记|灰度|静默|指向|解析到|放量|挂载|卸载|拉起|踢掉|移交|交接|签署|结算|扣款|\
     催|发我|发了|发下|发过去|发出去|推给|推了|切流|降级|摘除|摘掉|解绑|绑定|开放|赋予|邮寄|寄给|push|merge|deploy",
);
static KEEP_UP: Words = verbs(
    "备份|巡检|安装|重装|装|拉取|拉一下|拉下|轮转|压缩归档|打包备份|滚动|切割|预热|扫描|编译|体检|探活|lint|ping",
);
static EXPLAIN: Words = verbs(
    "解释|介绍|讲讲|讲解|讲一下|讲下|说说|说一下|说下|说明一下|告诉我|科普|知道|了解|问一下|问下",
);
static ASK: Words = verbs(
    "查询|查查|查一下|查下|查找|查|搜索|搜|找找|找一下|找出|列出|列一下|列举|显示|统计|对比|比较|数一下|算一下",
);
static LOOK: Words = verbs("查看|看看|看一下|看下|看一眼");
static INSPECT: Words = verbs("检查|确认|验证|检测|校验|核对|测一下|测下|测试一下");
static RUN: Words = verbs("运行|执行|跑|重跑|触发|做|进行|构建");
static DISCARD: Words = verbs("删除|删掉|删|移除|清理|清除|清空|清掉|清|抹掉");
static SHELVE: Words = verbs("归档|压缩|轮换|释放|回收|重置|整理");
static REFRESH: Words = verbs("更新|升级|刷新|重建|同步|下载");
static MAKE: Words = verbs("创建|新建|建|做|打个|开个|开一");
static ENROL: Words = verbs("添加|加|加上|增加|设置|设为|设成");
static EITHER: Words =
    verbs("合并|加入|加到|加进|导入|启用|禁用|开启|关闭|切换|同步|标记|屏蔽|恢复|还原|取消|拒绝");

static ARTEFACT: Words = Words::anywhere(
    "代码|函数|方法|类|模块|变量|参数|字段|组件|逻辑|语句|注释|用例|脚本|文档|文章|段落|章节|句子|论文|文案|简历|\
     合同|错别字|语法|拼写|接口|按钮|样式|功能|方案|冲突|打印|配置|readme|import|bug|[.](?:rs|py|[jt]sx?|go|java|md)",
);
static IN_CODE: Words = Words::anywhere(
    "(?:代码|函数|方法|类|模块|组件|脚本|文档|文章|文件|配置|页面|readme|[.](?:rs|py|[jt]sx?|go|java|md)) ?[里中]|\
     冲突|函数|功能$|逻辑|注释|成一",
);
static JUNK: Words = Words::anywhere(
    "(?:缓存|日志|临时|垃圾|构建|编译|tmp|temp|target|dist|build|node_modules|__pycache__) ?(?:文件夹|文件|目录|\
     产物|数据)?|镜像|空间|磁盘|内存|回收站|碎片|(?:停止|退出)的容器|(?:合并|过期)的(?:本地)?分支",
);
static BACKUP: Words = Words::anywhere("备份|快照");
static DERIVED: Words = Words::anywhere(
    "依赖包?|缓存|索引|子模块|统计信息|软件源|包列表|病毒库|本地仓库|远程分支|远程仓库|最新代码",
);
static CHECK: Words = Words::anywhere(
    "测试|单测|用例|检查|巡检|扫描|体检|备份|快照|回归|冒烟|基准|构建|编译|清理|垃圾回收|覆盖率|轮转|维护|\
     lint|test|clippy|\
     mypy|vacuum|gc|ci|e2e",
);
static MIGRATION: Words = Words::anywhere("迁移|部署|发布|回滚|上线|转账|付款");
static HEALTH: Words = Words::anywhere(
    "健康|正常|存活|活着|在线|可用|连通|连接|磁盘|内存|cpu|负载|空间|证书|过期|到期|备份|依赖|状态|延迟|端口|\
     服务|日志|完整|通过|节点|集群|更新|死链|链接",
);
static IS_WELL: Words =
    Words::anywhere("健康|正常|存活|活着|还在(?:跑|运行)|满了?没|够不够|磁盘|git ?状态");
static TOOL: Words =
    Words::anywhere("lint|clippy|mypy|ruff|flake8|代码风格|代码规范|代码格式|类型");
static LIVE: Words = Words::anywhere("(?:到|在)(?:生产|线上|预发)");
static FAULTS: Words = Words::anywhere("这段|这篇|这份|错别字|语法|拼写|bug|代码.*问题|改进");
static OUTSIDE: Words = Words::anywhere(
    "生产|线上|预发|环境|服务器|实例|集群|节点|桶|数据|库|表|记录|账号|帐号|账户|用户|客户|成员|员工|权限|密钥|\
     分支|标签|订单|工单|邮件|消息|队列|域名|备份|快照|群|团队|容器|s3|oss|pod|tag|dns|bucket",
);
static PROVISIONED: Words =
    Words::anywhere("账号|帐号|账户|用户|实例|虚拟机|存储桶|分支|标签|仓库|群|会议|工单|权限|tag");
static MEMBERSHIP: Words = Words::anywhere("管理员|权限|白名单|黑名单|成员|群|团队|组");

/// The first that fits wins, so the narrow ones come first.
pub static RULES: &[Rule] = &[
    Rule(&MAKE, Is(&BACKUP), Maintenance),
    Rule(&MAKE, Is(&PROVISIONED), Action),
    Rule(&REFRESH, Is(&DERIVED), Maintenance),
    Rule(&RUN, Is(&CHECK), Maintenance),
    Rule(&RUN, Is(&MIGRATION), Action),
    Rule(&INSPECT, Mentions(&TOOL), Maintenance),
    Rule(&INSPECT, Mentions(&FAULTS), Generate),
    Rule(&INSPECT, Mentions(&HEALTH), Maintenance),
    Rule(&INSPECT, Is(&ARTEFACT), Generate),
    Rule(&LOOK, Mentions(&FAULTS), Generate),
    Rule(&LOOK, Mentions(&IS_WELL), Maintenance),
    Rule(&DISCARD, Is(&ARTEFACT), Generate),
    Rule(&DISCARD, Mentions(&IN_CODE), Generate),
    Rule(&DISCARD, Is(&JUNK), Maintenance),
    Rule(&SHELVE, Is(&JUNK), Maintenance),
    Rule(&DISCARD, Mentions(&OUTSIDE), Action),
    Rule(&DISCARD, Mentions(&JUNK), Maintenance),
    Rule(&DISCARD, Mentions(&MEMBERSHIP), Action),
    Rule(&DISCARD, Any, Generate),
    Rule(&ENROL, Is(&MEMBERSHIP), Action),
    Rule(&EITHER, Mentions(&LIVE), Action),
    Rule(&EITHER, Is(&ARTEFACT), Generate),
    Rule(&EITHER, Mentions(&IN_CODE), Generate),
    Rule(&AUTHOR, Any, Generate),
    Rule(&RUN, Mentions(&MIGRATION), Action),
    Rule(&RUN, Mentions(&CHECK), Maintenance),
    Rule(&ACT, Any, Action),
    Rule(&KEEP_UP, Any, Maintenance),
    Rule(&INSPECT, Any, Maintenance),
    Rule(&EXPLAIN, Any, Query),
    Rule(&ASK, Any, Query),
    Rule(&LOOK, Any, Query),
    Rule(&REFRESH, Mentions(&ARTEFACT), Generate),
];

/// Words that hold a verb's characters but ask for nothing.
const LOOKALIKES: &str = "加密|加载|加班|加速|参加|更加|附加|追加|新加坡|建议|建立|福建|修饰|维修|装修|补丁|补贴|\
    改动|画面|动画|编号|编码|编程|模拟|虚拟|写入|读写|订单|订阅|清单|清楚|清晰|付费|应付|包装|装饰|调查|排查|\
    热搜|搭档|开发机|开发服|开发库|开发群|开发组|配置文件|配置中心|更新包|更新通知|一下";

/// Finds the longest known verb at each place.
pub fn all() -> &'static Regex {
    static ALL: LazyLock<Regex> = LazyLock::new(|| {
        let lists = RULES.iter().map(|rule| rule.0.source()).chain([LOOKALIKES]);
        let mut words: Vec<_> = lists.flat_map(|list| list.split('|')).collect();
        words.sort_unstable_by_key(|&word| (Reverse(word.len()), word));
        words.dedup();
        pattern(&words.join("|"))
    });
    &ALL
}

/// It has a verb after which everything is only the subject of an explanation.
pub fn explains(text: &str) -> bool {
    all().find_iter(text).any(|verb| EXPLAIN.are_in(verb.as_str()))
}

pub fn runs(text: &str) -> bool {
    all().find_iter(text).any(|verb| RUN.are_in(verb.as_str()))
}
