// A number that a metric takes from each agent or cell.

#template MetricValue
fn ${name}(teem_index: u32, teem_me: ${item_type}) -> ${type} {
#if function and is_field
    return ${type}(${function}(teem_${domain}_get_coordinates(teem_index), teem_me));
#elif function
    return ${type}(${function}(teem_me));
#elif member
    return ${type}(teem_me.${member});
#else
    return teem_me;
#endif
}
