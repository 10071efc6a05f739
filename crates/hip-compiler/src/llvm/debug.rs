//! Reads debug information: source locations and the layouts of types.

use std::path::PathBuf;
use std::ptr::null_mut;

use llvm_sys::LLVMValueKind;
use llvm_sys::debuginfo::LLVMMetadataKind as Kind;
use llvm_sys::prelude::*;

use super::{Value, text};

/// DWARF's tags.
pub mod tag {
    pub const ARRAY: u16 = 0x01;
    pub const ENUMERATION: u16 = 0x04;
    pub const ENUMERATOR: u16 = 0x28;
    pub const MEMBER: u16 = 0x0d;
    pub const POINTER: u16 = 0x0f;
    pub const STRUCTURE: u16 = 0x13;
    pub const TYPE_PARAMETER: u16 = 0x2f;
    pub const UNION: u16 = 0x17;
    pub const VARIANT_PART: u16 = 0x33;
}

/// A place in a function's source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    /// Without its module or its generic arguments.
    pub function: String,
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

/// One entry of the debug information.
#[derive(Clone, Copy)]
pub struct Node {
    raw: LLVMMetadataRef,
    context: LLVMContextRef,
}

impl Value {
    /// Where an instruction came from: the calls that were inlined, outermost first, and then itself.
    pub fn frames(self) -> Vec<Frame> {
        let at = Node::new(llvm!(debuginfo::LLVMInstructionGetDebugLoc(self.0)), self.context());
        let caller =
            |at: &Node| Node::new(llvm!(debuginfo::LLVMDILocationGetInlinedAt(at.raw)), at.context);
        let mut frames: Vec<_> = std::iter::successors(at, caller).map(Node::frame).collect();
        frames.reverse();
        frames
    }

    /// Gives an instruction the source location of another.
    pub fn take_location_of(self, other: Value) {
        let location = llvm!(debuginfo::LLVMInstructionGetDebugLoc(other.0));
        llvm!(debuginfo::LLVMInstructionSetDebugLoc(self.0, location));
    }

    /// Gives a function the entry of another, which must then be erased.
    pub fn take_subprogram_of(self, other: Value) {
        llvm!(debuginfo::LLVMSetSubprogram(self.0, llvm!(debuginfo::LLVMGetSubprogram(other.0))));
    }

    /// A function's own entry.
    pub fn subprogram(self) -> Option<Node> {
        Node::new(llvm!(debuginfo::LLVMGetSubprogram(self.0)), self.context())
    }
}

impl Node {
    fn new(raw: LLVMMetadataRef, context: LLVMContextRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self { raw, context })
    }

    fn is(self, kind: Kind) -> bool {
        llvm!(debuginfo::LLVMGetMetadataKind(self.raw)) as u32 == kind as u32
    }

    fn is_type(self) -> bool {
        self.is(Kind::LLVMDIBasicTypeMetadataKind)
            || self.is(Kind::LLVMDIDerivedTypeMetadataKind)
            || self.is(Kind::LLVMDICompositeTypeMetadataKind)
    }

    /// Every entry starts with its file, its scope and its name. The rest move between LLVM versions, so
    /// they are found by their kind.
    fn operands(self) -> Vec<Option<Value>> {
        let node = llvm!(core::LLVMMetadataAsValue(self.context, self.raw));
        let mut operands = vec![null_mut(); llvm!(core::LLVMGetMDNodeNumOperands(node)) as usize];
        llvm!(core::LLVMGetMDNodeOperands(node, operands.as_mut_ptr()));
        operands.into_iter().map(Value::new).collect()
    }

    fn node(self, operand: Option<Value>) -> Option<Node> {
        let operand = operand
            .filter(|operand| operand.kind() == LLVMValueKind::LLVMMetadataAsValueValueKind)?;
        Node::new(llvm!(core::LLVMValueAsMetadata(operand.0)), self.context)
    }

    fn nodes(self, skipped: usize) -> impl Iterator<Item = Node> {
        self.operands().into_iter().skip(skipped).filter_map(move |operand| self.node(operand))
    }

    fn frame(self) -> Frame {
        let scope = Self { raw: llvm!(debuginfo::LLVMDILocationGetScope(self.raw)), ..self };
        let file = llvm!(debuginfo::LLVMDIScopeGetFile(scope.raw));
        let mut len = 0;
        let directory =
            text(llvm!(debuginfo::LLVMDIFileGetDirectory(file, &mut len)), len as usize);
        let name = text(llvm!(debuginfo::LLVMDIFileGetFilename(file, &mut len)), len as usize);
        let mut scopes =
            std::iter::successors(Some(scope), |scope| scope.node(scope.operands()[1]));
        let function = scopes.find(|scope| scope.is(Kind::LLVMDISubprogramMetadataKind));
        let function =
            function.and_then(|function| function.operands()[2]).map_or_else(String::new, |name| {
                text(llvm!(core::LLVMGetMDString(name.0, &mut len)), len as usize)
            });
        Frame {
            function: function.split('<').next().unwrap_or_default().into(),
            file: PathBuf::from(directory).join(name),
            line: llvm!(debuginfo::LLVMDILocationGetLine(self.raw)),
            column: llvm!(debuginfo::LLVMDILocationGetColumn(self.raw)),
        }
    }

    pub fn tag(self) -> u16 {
        llvm!(debuginfo::LLVMGetDINodeTag(self.raw))
    }

    /// The entries with this tag in a type's or a function's lists.
    pub fn children(self, tag: u16) -> Vec<Node> {
        let lists = self.nodes(3).filter(|node| node.is(Kind::LLVMMDTupleMetadataKind));
        lists.flat_map(|list| list.nodes(0)).filter(|child| child.tag() == tag).collect()
    }

    pub fn type_arguments(self) -> Vec<Node> {
        let argument = |parameter: Node| parameter.nodes(1).find(|node| node.is_type());
        self.children(tag::TYPE_PARAMETER).into_iter().filter_map(argument).collect()
    }

    /// The type of a member or of an array's elements, or the member that is a variant part's tag.
    pub fn inner(self) -> Option<Node> {
        self.nodes(3).find(|node| node.is_type())
    }

    /// The value of the tag that selects this variant.
    pub fn discriminant(self) -> Option<Value> {
        // The size and the offset come first.
        self.operands().into_iter().flatten().filter(|operand| operand.is_constant()).nth(2)
    }

    /// The name and value of a variant of an enum without fields. Only its text gives the value.
    pub fn enumerator(self) -> String {
        let text = Value(llvm!(core::LLVMMetadataAsValue(self.context, self.raw))).to_string();
        let fields: Vec<_> =
            text.split([':', ',', ')']).map(|field| field.trim_matches([' ', '"'])).collect();
        format!("{} = {}", fields[1], fields[3])
    }

    pub fn name(self) -> String {
        let mut len = 0;
        text(llvm!(debuginfo::LLVMDITypeGetName(self.raw, &mut len)), len)
    }

    pub fn size(self) -> u64 {
        llvm!(debuginfo::LLVMDITypeGetSizeInBits(self.raw)) / 8
    }

    pub fn offset(self) -> u64 {
        llvm!(debuginfo::LLVMDITypeGetOffsetInBits(self.raw)) / 8
    }

    /// Zero for a number or a pointer.
    pub fn align(self) -> u64 {
        u64::from(llvm!(debuginfo::LLVMDITypeGetAlignInBits(self.raw))) / 8
    }
}
