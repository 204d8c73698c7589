//! The warnings that a setup reports about its data.

use super::{Content, Data, Mask, Picture, Spec};

impl Data {
    /// Prefixes the warnings with the data's `name`, and checks whether a mask is empty.
    pub(crate) fn prepare_warnings(&mut self, name: &str, spec: &Spec) {
        let prefix = format!("data `{name}`: ");
        for note in self.notes.iter_mut().filter(|note| !note.starts_with(&prefix)) {
            note.insert_str(0, &prefix);
        }
        self.empty_mask_warnings = match (&self.content, &spec.mask) {
            (Content::Picture(picture), Some(mask)) => describe_empty_mask(picture, mask, &prefix),
            _ => Default::default(),
        };
    }

    /// The `notes`, then the warning about an empty mask, if any.
    pub(crate) fn list_warnings(&self, is_mask_inverted: bool) -> impl Iterator<Item = &str> {
        self.notes.iter().chain(&self.empty_mask_warnings[usize::from(is_mask_inverted)]).map(String::as_str)
    }
}

/// The warning that no pixel is over the mask's threshold: for the normal mask, and for the inverted one.
fn describe_empty_mask(picture: &Picture, mask: &Mask, prefix: &str) -> [Option<String>; 2] {
    let is_empty = picture.get_max_strengths().map(|strength| strength <= mask.threshold);
    [(0, "light", "dark", true), (1, "dark", "light", false)].map(|(index, tone, other_tone, other_value)| {
        let hint = match &mask.invert {
            Some(switch) if !is_empty[1 - index] => {
                format!("; use its {other_tone} pixels with --set {switch}={other_value}")
            }
            _ => String::new(),
        };
        let cause = format!("no pixel is opaque and {tone} enough to count");
        is_empty[index].then(|| format!("{prefix}the picture has no effect: {cause}{hint}"))
    })
}
