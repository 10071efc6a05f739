//! Reads constants, and the memory that they point to.

use llvm_sys::LLVMValueKind as Kind;

use super::{Opcode, Value, bytes};

impl Value {
    /// The value of a constant integer, or of one that was cast to a pointer.
    pub fn as_int(self) -> Option<u64> {
        match self.kind() {
            Kind::LLVMConstantIntValueKind => Some(llvm!(core::LLVMConstIntGetZExtValue(self.0))),
            Kind::LLVMConstantPointerNullValueKind => Some(0),
            _ if self.constant_opcode() == Some(Opcode::LLVMIntToPtr) => self.operand(0).as_int(),
            _ if self.constant_opcode() == Some(Opcode::LLVMGetElementPtr) => {
                Some(self.operand(0).as_int()?.wrapping_add(self.byte_offset()?))
            }
            _ => None,
        }
    }

    fn constant_opcode(self) -> Option<Opcode> {
        (self.kind() == Kind::LLVMConstantExprValueKind)
            .then(|| llvm!(core::LLVMGetConstOpcode(self.0)))
    }

    /// Whether this is the generic null pointer in some other address space.
    pub fn is_cast_of_null(self) -> bool {
        self.constant_opcode() == Some(Opcode::LLVMAddrSpaceCast)
            && self.operand(0).as_int() == Some(0)
    }

    /// The value of a constant `f32` or `f64`.
    pub fn as_float(self) -> Option<f64> {
        (self.kind() == Kind::LLVMConstantFPValueKind)
            .then(|| llvm!(core::LLVMConstRealGetDouble(self.0, &mut 0)))
    }

    /// What a `getelementptr i8` adds, if that is a constant.
    pub fn byte_offset(self) -> Option<u64> {
        let byte = llvm!(core::LLVMInt8TypeInContext(self.context()));
        (llvm!(core::LLVMGetGEPSourceElementType(self.0)) == byte)
            .then(|| self.operand(1).as_int())?
    }

    /// The global that a constant pointer points into, and how far in.
    pub fn as_address(self) -> Option<(Value, usize)> {
        match self.constant_opcode() {
            Some(Opcode::LLVMAddrSpaceCast) => self.operand(0).as_address(),
            Some(Opcode::LLVMGetElementPtr) => {
                let (global, offset) = self.operand(0).as_address()?;
                Some((global, offset.wrapping_add(self.byte_offset()? as usize)))
            }
            _ => (self.is_function() || self.is_variable()).then_some((self, 0)),
        }
    }

    /// The value of a constant that subtracts one address from another in the same global.
    pub fn as_distance(self) -> Option<u64> {
        (self.constant_opcode()? == Opcode::LLVMSub).then_some(())?;
        let (end, start) = (self.operand(0).as_place()?, self.operand(1).as_place()?);
        (end.0 == start.0).then(|| end.1.wrapping_sub(start.1))
    }

    /// A global and an offset, if this constant is the 64-bit integer of a generic address.
    fn as_place(self) -> Option<(Value, u64)> {
        match (self.constant_opcode()?, self.ty().int_bits()?) {
            (Opcode::LLVMAdd, 64) => {
                let (global, offset) = self.operand(0).as_place()?;
                Some((global, offset.wrapping_add(self.operand(1).as_int()?)))
            }
            (Opcode::LLVMPtrToInt, 64) if self.operand(0).ty().address_space() == 0 => {
                // A larger offset would be a negative one in a narrow address space.
                let (global, offset) = self.operand(0).as_address().filter(|it| it.1 < 1 << 31)?;
                Some((global, offset as u64))
            }
            _ => None,
        }
    }

    /// The bytes from a constant pointer to the end of its variable, if that holds nothing but bytes.
    pub fn pointee_bytes(self) -> Option<Vec<u8>> {
        let (variable, offset) = self.as_address().filter(|(global, _)| global.is_variable())?;
        let content = Value::new(llvm!(core::LLVMGetInitializer(variable.0)))?;
        let all = match content.kind() {
            Kind::LLVMConstantDataArrayValueKind => {
                let mut len = 0;
                bytes(llvm!(core::LLVMGetAsString(content.0, &mut len)), len)
            }
            Kind::LLVMConstantAggregateZeroValueKind
                if llvm!(core::LLVMGetTypeKind(content.ty().0))
                    == llvm_sys::LLVMTypeKind::LLVMArrayTypeKind =>
            {
                vec![0; llvm!(core::LLVMGetArrayLength2(content.ty().0)) as usize]
            }
            _ => return None,
        };
        all.get(offset..).map(<[u8]>::to_vec)
    }

    /// The globals that an instruction or a constant names, directly or through other constants.
    pub fn named_globals(self) -> Vec<Value> {
        let named = |operand: Value| {
            if operand.is_function() || operand.is_variable() {
                vec![operand]
            } else {
                operand.named_globals()
            }
        };
        self.operands().filter(|operand| operand.is_constant()).flat_map(named).collect()
    }

    /// The instructions that use this global, directly or through constants and other variables.
    pub fn using_instructions(self) -> Vec<Value> {
        let (mut seen, mut pending, mut found) =
            (std::collections::HashSet::new(), vec![self], Vec::new());
        while let Some(value) = pending.pop() {
            for user in value.users().filter(|&user| seen.insert(user)) {
                if user.opcode().is_some() { found.push(user) } else { pending.push(user) }
            }
        }
        found
    }
}
