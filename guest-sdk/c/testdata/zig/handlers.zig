const c = @cImport(@cInclude("tally.h"));

export fn add(turn: *c.wa_turn, state: *const c.State, command: *const c.Add) c.wa_decision {
    const next = c.State{ .total = state.total + command.by };
    if (next.total < 0) return c.wa_reject("below_zero", "the total cannot go below zero");
    c.wa_emit(turn, c.wa_value_of(&c.wa_type_Added, command));
    return c.wa_reply(c.wa_value_of(&c.wa_type_State, &next));
}

export fn added(state: *c.State, event: *const c.Added) void {
    state.total += event.by;
}
