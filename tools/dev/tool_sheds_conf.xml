<tool_sheds/>
