// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family. */
#include <linux/module.h>
#include <net/genetlink.h>

#include "session.h"
#include "events.h"

static struct genl_family family;

static int event_put_losses(struct sk_buff *skb, struct cst_session *session)
{
	struct nlattr *nest = nla_nest_start(skb, CST_ATTR_LOSSES);
	unsigned int cause;

	if (!nest)
		return -EMSGSIZE;
	for (cause = CST_LOSS_WRAP; cause < CST_NR_LOSS_CAUSES; cause++)
		if (nla_put_u32(skb, cause, atomic_read(&session->losses[cause])))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int event_put_session(struct sk_buff *skb, struct cst_session *session)
{
	if (nla_put_u32(skb, CST_ATTR_SESSION, session->id) ||
	    nla_put_string(skb, CST_ATTR_SINK, cst_session_sink_name(session)) ||
	    nla_put_u32(skb, CST_ATTR_STATE, cst_session_state(session)) ||
	    nla_put_u64_64bit(skb, CST_ATTR_BYTES,
			      cst_ring_delivered(session->ring), CST_ATTR_PAD))
		return -EMSGSIZE;
	return event_put_losses(skb, session);
}

/* @attr is one more attribute, a u32, or CST_ATTR_UNSPEC for none. */
static void event_send(enum cst_genl_command cmd, struct cst_session *session,
		       enum cst_genl_attr attr, u32 value)
{
	struct sk_buff *skb = genlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;

	if (!skb)
		return;
	header = genlmsg_put(skb, 0, 0, &family, 0, cmd);
	if (!header || (session && event_put_session(skb, session)) ||
	    (attr && nla_put_u32(skb, attr, value))) {
		nlmsg_free(skb);
		return;
	}
	genlmsg_end(skb, header);
	genlmsg_multicast(&family, skb, 0, 0, GFP_KERNEL);
}

void cst_event_topology(unsigned int nr_components)
{
	event_send(CST_CMD_TOPOLOGY, NULL, CST_ATTR_COMPONENTS, nr_components);
}

void cst_event_session(struct cst_session *session, enum cst_genl_command cmd,
		       enum cst_loss_cause cause)
{
	event_send(cmd, session, cause ? CST_ATTR_CAUSE : CST_ATTR_UNSPEC,
		   cause);
}

static int event_dump_session(struct sk_buff *skb, struct netlink_callback *cb,
			      struct cst_session *session)
{
	void *header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid,
				   cb->nlh->nlmsg_seq, &family, NLM_F_MULTI,
				   CST_CMD_COUNTERS);

	if (!header || event_put_session(skb, session)) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

/* The list is in order of ID; args[0] is the last one that was sent. */
static int event_dump_counters(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cst_session *session;

	mutex_lock(&cst_lock);
	list_for_each_entry(session, &cst_sessions, entry) {
		if (session->id <= (u32)cb->args[0])
			continue;
		if (event_dump_session(skb, cb, session))
			break;
		cb->args[0] = session->id;
	}
	mutex_unlock(&cst_lock);
	return skb->len;
}

static const struct genl_small_ops operations[] = {
	{ .cmd = CST_CMD_COUNTERS, .dumpit = event_dump_counters },
};

static const struct genl_multicast_group groups[] = {
	{ .name = CST_GENL_GROUP },
};

static struct genl_family family __ro_after_init = {
	.name = CST_GENL_NAME,
	.version = CST_GENL_VERSION,
	.module = THIS_MODULE,
	/* Keeps genl_mutex, which drivers take as they bind, off cst_lock. */
	.parallel_ops = true,
	.small_ops = operations,
	.n_small_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

int __init cst_events_init(void)
{
	return genl_register_family(&family);
}

void cst_events_exit(void)
{
	genl_unregister_family(&family);
}
