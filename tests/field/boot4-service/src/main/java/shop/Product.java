package shop;

import org.springframework.data.annotation.Id;

public record Product(@Id Long id, String name) {}
