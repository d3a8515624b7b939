package abi

// Context is what a handler may know besides the state and the command.
type Context struct {
	Self      Address // Its type is the name deployed under, not the one declared.
	Seq       uint64  // How many events the actor has stored.
	MessageID string  // Empty for a query.
	Sender    Address // Zero for a caller outside. For a notice, the actor it is about.
	Parent    Address // Zero unless the actor was spawned.
	Waiting   bool    // Whether a caller waits for the reply.
	Attempt   uint32  // How often this message has failed before.
	Notice    Notice
}

// NoticeKind says why the host is delivering an effect's Then command.
type NoticeKind uint8

// The kinds of notice.
const (
	NoticeNone        NoticeKind = iota // An ordinary command.
	NoticeAnswer                        // An ask ended: with Reply if Code is empty, else with an error.
	NoticeEnded                         // A watched actor stopped.
	NoticeChildFailed                   // A child escalated, and waits for EffectDirect.
)

// Notice is news that only the host can attach to a command.
type Notice struct {
	Kind         NoticeKind
	Code, Detail string
	Reply        []byte
}

// AppendContext appends c's fields to b.
func AppendContext(b []byte, c *Context) []byte {
	b = appendBytes(appendU64(appendAddress(b, c.Self), c.Seq), c.MessageID)
	b = appendAddress(appendAddress(b, c.Sender), c.Parent)
	b = appendU32(appendBool(b, c.Waiting), c.Attempt)
	b = append(b, uint8(c.Notice.Kind))
	return appendBytes(appendBytes(appendBytes(b, c.Notice.Code), c.Notice.Detail), c.Notice.Reply)
}

// ReadContext decodes [Op.Context]. The notice's reply shares b's memory.
func ReadContext(b []byte) (Context, error) {
	// Allocating is dear in a guest, so the texts share one copy, unless a large reply would be kept alive with them.
	const maxShared = 512
	r := reader{rest: b}
	if len(b) <= maxShared {
		r.whole = string(b)
	}
	c := Context{
		Self: r.address(), Seq: r.u64(), MessageID: r.text(),
		Sender: r.address(), Parent: r.address(),
		Waiting: r.u8() != 0, Attempt: r.u32(),
		Notice: Notice{Kind: NoticeKind(r.u8()), Code: r.text(), Detail: r.text(), Reply: r.bytes()},
	}
	return c, r.err()
}
