//! The offsets of a struct's members in a buffer, as naga lays it out.

use naga::{ArraySize, Handle, Module, ScalarKind, Type, TypeInner};

/// Starts the name of a row's member that holds an unread outcome of grazing or of a claim.
pub(super) const UNREAD_PREFIX: &str = "teem_unread_";
/// The largest agent or world struct.
const MAX_STRUCT_BYTES: u32 = 16_384;

/// The type of one 32-bit word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    F32,
    U32,
    I32,
}

impl Scalar {
    pub(crate) fn get_wgsl_name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::U32 => "u32",
            Self::I32 => "i32",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Layout {
    pub word_count: usize,
    /// A nested struct's members are named `outer.inner`.
    pub members: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Member {
    pub name: String,
    pub scalar: Scalar,
    pub shape: Vec<usize>,
    /// The word that holds each of its numbers.
    pub offsets: Vec<usize>,
}

impl Layout {
    /// Fails with the reason if the struct cannot be stored.
    pub fn new(module: &Module, ty: Handle<Type>) -> Result<Self, String> {
        let bytes = module.types[ty].inner.size(module.to_ctx());
        if bytes > MAX_STRUCT_BYTES {
            return Err(format!("this struct takes {bytes} bytes, over the limit of {MAX_STRUCT_BYTES}"));
        }
        let root = Member { name: String::new(), scalar: Scalar::U32, shape: Vec::new(), offsets: vec![0] };
        Ok(Self { word_count: bytes as usize / 4, members: flatten(module, ty, root)? })
    }

    pub fn get_bytes(&self) -> u64 {
        4 * self.word_count as u64
    }

    /// The members that are state: those that the model declared, and any unread outcomes.
    pub fn list_state_members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.name.starts_with("teem_") || member.is_unread_outcome())
    }

    /// The word of a scalar member.
    pub fn find_word(&self, name: &str) -> Option<usize> {
        self.members.iter().find(|member| member.name == name).map(|member| member.offsets[0])
    }
}

impl Member {
    pub fn is_unread_outcome(&self) -> bool {
        self.name.starts_with(UNREAD_PREFIX)
    }

    fn repeat(mut self, count: usize, stride_words: usize) -> Self {
        self.shape.push(count);
        self.offsets =
            self.offsets.iter().flat_map(|start| (0..count).map(move |index| start + index * stride_words)).collect();
        self
    }

    fn with_scalar(self, scalar: naga::Scalar) -> Result<Vec<Self>, String> {
        let scalar = match (scalar.kind, scalar.width) {
            (ScalarKind::Float, 4) => Scalar::F32,
            (ScalarKind::Uint, 4) => Scalar::U32,
            (ScalarKind::Sint, 4) => Scalar::I32,
            _ => return Err(self.describe_unsupported_type()),
        };
        Ok(vec![Self { scalar, ..self }])
    }

    fn describe_unsupported_type(&self) -> String {
        format!(
            "member `{}` cannot be stored: use f32, u32 or i32, or vectors, matrices and fixed arrays of them",
            self.name
        )
    }
}

fn flatten(module: &Module, ty: Handle<Type>, parent: Member) -> Result<Vec<Member>, String> {
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) => parent.with_scalar(scalar),
        TypeInner::Vector { size, scalar } => parent.repeat(size as usize, 1).with_scalar(scalar),
        TypeInner::Matrix { columns, rows, scalar } => parent
            .repeat(columns as usize, (rows as usize).next_power_of_two())
            .repeat(rows as usize, 1)
            .with_scalar(scalar),
        TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
            flatten(module, base, parent.repeat(count.get() as usize, stride as usize / 4))
        }
        TypeInner::Struct { ref members, .. } => {
            let mut leaves = Vec::new();
            for member in members {
                let name = format!("{}.{}", parent.name, member.name.as_deref().unwrap_or_default());
                let offsets = parent.offsets.iter().map(|start| start + member.offset as usize / 4).collect();
                let inner = Member { name: name.trim_start_matches('.').to_owned(), offsets, ..parent.clone() };
                leaves.extend(flatten(module, member.ty, inner)?);
            }
            Ok(leaves)
        }
        _ => Err(parent.describe_unsupported_type()),
    }
}
