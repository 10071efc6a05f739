use crate::llvm::{Node, tag};

/// How threads use a buffer. See `hip_device::abi`.
#[derive(Clone, Copy, PartialEq, Debug, Hash)]
pub enum Access {
    ReadOnly,
    Exclusive,
    Racy,
}

#[derive(Clone, Copy, PartialEq, Debug, Hash)]
pub enum Kind {
    Number,
    Pointer,
    /// Its one part repeats.
    Array,
    Struct,
    Union,
    /// Its parts are the tag and the variants, which are named with their tag's value.
    Enum,
    /// A buffer. Its one part is the element, which lies elsewhere.
    View(Access),
}

/// How a type lies in memory.
#[derive(Clone, Debug, Hash)]
pub struct Layout {
    pub name: String,
    pub size: u64,
    pub align: u64,
    pub kind: Kind,
    /// In the order of their declaration.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Hash)]
pub struct Part {
    pub name: String,
    pub offset: u64,
    pub layout: Layout,
}

impl Layout {
    pub fn of(node: Node) -> Self {
        let element = |of: Node| Part { name: "[_]".into(), offset: 0, layout: Self::of(of) };
        let members = || node.children(tag::MEMBER).into_iter().filter_map(Part::of).collect();
        let (kind, parts) = match (node.tag(), view(node), node.children(tag::VARIANT_PART).pop()) {
            (tag::POINTER, ..) => (Kind::Pointer, Vec::new()),
            (tag::ARRAY, ..) => (Kind::Array, node.inner().map(element).into_iter().collect()),
            (tag::ENUMERATION, ..) => {
                let variant = |variant: Node| {
                    Some(Part { name: variant.enumerator(), ..element(node.inner()?) })
                };
                (
                    Kind::Enum,
                    node.children(tag::ENUMERATOR).into_iter().filter_map(variant).collect(),
                )
            }
            (_, Some((access, of)), _) => (Kind::View(access), vec![element(of)]),
            (_, _, Some(variants)) => {
                let members = variants.inner().into_iter().chain(variants.children(tag::MEMBER));
                (Kind::Enum, members.filter_map(Part::of).collect())
            }
            (tag::STRUCTURE, ..) => (Kind::Struct, members()),
            (tag::UNION, ..) => (Kind::Union, members()),
            _ => (Kind::Number, Vec::new()),
        };
        let align = match (kind, node.align()) {
            (Kind::Number | Kind::Pointer, 0) => node.size(),
            (_, align) => align,
        };
        Self { name: node.name(), size: node.size(), align: align.max(1), kind, parts }
    }

    /// Whether a value is valid even if only some of the stores that write it have happened.
    fn survives_tearing(&self) -> bool {
        let is_float = |part: &Part| part.layout.is_floats();
        match (self.kind, &self.parts[..]) {
            (Kind::Number, _) => true,
            (Kind::Array | Kind::Struct, [only]) => only.layout.survives_tearing(),
            (Kind::Struct, parts) => parts.iter().all(is_float),
            _ => false,
        }
    }

    fn is_floats(&self) -> bool {
        match self.kind {
            Kind::Number => self.name == "f32" || self.name == "f64",
            kind => kind != Kind::Enum && self.parts.iter().all(|part| part.layout.is_floats()),
        }
    }

    /// Whether a panic must leave this kernel's buffers as the program had written them by then.
    ///
    /// Kernels that are already queued still read them, and half an enum would be undefined behaviour.
    pub fn must_stay_whole(&self) -> bool {
        self.views().iter().any(|(access, element)| match access {
            Access::ReadOnly => false,
            Access::Exclusive => !element.survives_tearing(),
            // Safe code writes only plain data through these, but `hip-algo` writes any value.
            Access::Racy => element.holds_enum(),
        })
    }

    fn holds_enum(&self) -> bool {
        self.kind == Kind::Enum || self.parts.iter().any(|part| part.layout.holds_enum())
    }

    /// Each buffer's access and element, in the order in which a thread binds them.
    pub fn views(&self) -> Vec<(Access, &Self)> {
        match self.kind {
            Kind::View(access) => vec![(access, &self.parts[0].layout)],
            _ => self.parts.iter().flat_map(|part| part.layout.views()).collect(),
        }
    }

    /// Where the length of each of the [`views`](Self::views) lies.
    pub fn view_offsets(&self) -> Vec<u64> {
        let within = |part: &Part| {
            part.layout.view_offsets().into_iter().map(|it| part.offset + it).collect::<Vec<_>>()
        };
        match self.kind {
            Kind::View(_) => vec![0],
            _ => self.parts.iter().flat_map(within).collect(),
        }
    }
}

impl Part {
    fn of(member: Node) -> Option<Self> {
        let name = member.name().trim_start_matches("__").to_owned();
        let name = member.discriminant().map(|tag| format!("{name} (tag {tag})")).unwrap_or(name);
        Some(Self { name, offset: member.offset(), layout: Layout::of(member.inner()?) })
    }
}

fn view(node: Node) -> Option<(Access, Node)> {
    let name = node.name();
    let access = match name.strip_prefix("RawView<")?.rsplit_once(", hip_device::abi::")?.1 {
        "ReadOnly>" => Access::ReadOnly,
        "Exclusive>" => Access::Exclusive,
        _ => Access::Racy,
    };
    Some((access, *node.type_arguments().first()?))
}
