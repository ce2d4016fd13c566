"""Posts in, company scores out. `sparse submit` reads the settings as any tickerstorm command does.

source - tickers - language - relevance -+- sentiment -+- combine - publish
                                         +- retweets  -+
                                         +- followers -+
                                         +- topics ----+

With the setting `fuse_bolts`: source - fused - publish
"""

from streamparse import Grouping, Topology

from bolts.combine import CombineBolt
from bolts.fused import FusedBolt
from bolts.publish import PublishBolt
from bolts.steps import (
    EMPTY,
    FollowerBolt,
    LanguageBolt,
    RelevanceBolt,
    RetweetBolt,
    SentimentBolt,
    TickerBolt,
    TopicBolt,
)
from spouts.posts import PostSpout
from stormkit.submit import prepare

plan, configuration = prepare()
tasks = plan.tasks


class CompanyScores(Topology):
    config = configuration

    source = PostSpout.spec(par=len(plan.sources))

    if plan.settings.fuse_bolts:
        fused = FusedBolt.spec(inputs=[source], par=tasks["fused"])
        publish = PublishBolt.spec(inputs={fused: Grouping.fields("shard")}, par=tasks["publish"])
    else:
        tickers = TickerBolt.spec(inputs=[source], par=tasks["tickers"])
        language = LanguageBolt.spec(inputs=[tickers], par=tasks["language"])
        relevance = RelevanceBolt.spec(inputs=[language], par=tasks["relevance"])

        sentiment = SentimentBolt.spec(inputs=[relevance], par=tasks["sentiment"])
        retweets = RetweetBolt.spec(inputs=[relevance], par=tasks["retweets"])
        followers = FollowerBolt.spec(inputs=[relevance], par=tasks["followers"])
        topics = TopicBolt.spec(inputs=[relevance], par=tasks["topics"])

        combine = CombineBolt.spec(
            inputs=dict.fromkeys(
                [relevance, relevance[EMPTY], sentiment, retweets, followers, topics], Grouping.fields("attempt")
            ),
            par=tasks["combine"],
        )
        publish = PublishBolt.spec(inputs={combine: Grouping.fields("shard")}, par=tasks["publish"])
