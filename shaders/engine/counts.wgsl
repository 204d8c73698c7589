// Copies each population's count into the current row of samples.

#template SampleCounts
@compute @workgroup_size(1)
fn teem_sample_counts() {
#for population in populations
    atomicStore(&teem_samples[tick.sample_offset + ${first_word + loop.index0}u], ${population}_count());
#endfor
}
