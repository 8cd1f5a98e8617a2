terraform {
  required_providers {
    azurerm = {
      source = "registry.terraform.io/hashicorp/azurerm"
    }
  }
}

variable "name" {
  type = string
}

variable "location" {
  type = string
}

variable "resource_group_name" {
  type = string
}

variable "image" {
  type = string
}

resource "azurerm_container_group" "this" {
  name                = var.name
  location            = var.location
  resource_group_name = var.resource_group_name
  os_type             = "Linux"
  dns_name_label      = var.name

  container {
    name   = "web"
    image  = var.image
    cpu    = 0.5
    memory = 0.5

    ports {
      port = 80
    }
  }
}

output "url" {
  value = "http://${azurerm_container_group.this.fqdn}"
}
